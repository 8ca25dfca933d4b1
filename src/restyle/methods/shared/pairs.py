"""What a corpus's pairs may teach. They can come from a large model, which makes mistakes."""

import logging
import re
from collections import Counter
from collections.abc import Sequence
from itertools import compress, pairwise

from restyle.data.corpus import Corpus, Sentence, words_of
from restyle.data.privacy import withheld
from restyle.text.conventions import as_writing, from_tokens
from restyle.text.facts import LearntChanges
from restyle.text.spelling import only_respells
from restyle.text.tokens import is_word

log = logging.getLogger(__name__)

# Each a sentence and its rewrite.
Pairs = Sequence[tuple[Sentence, Sentence]]

_NUMBER = re.compile(r"(?<!\S)\d[\d.,:]*(?!\S)")


def learnt_changes(pairs: Pairs, subset: Corpus) -> LearntChanges:
    """In only the words of the subset, since a model stores them."""
    words = words_of(subset)
    changes = LearntChanges.of(
        [
            (as_writing(withheld(text, words)), as_writing(withheld(rewrite, words)))
            for (_, text), (_, rewrite) in pairs
            if not _swaps_number(text, rewrite)
        ]
    )
    # No pair shows that an address may go.
    removed, added = (
        {fact: words for fact, words in exchanges.items() if not re.fullmatch(r"x\d+", fact)}
        for exchanges in (changes.removed, changes.added)
    )
    counts = Counter(word for (_, text), _ in pairs for word in text.lower().split())
    common = {word for word, count in counts.items() if count > 1}
    written = ((from_tokens(given.text), from_tokens(wanted.text)) for given, wanted in pairs)
    return LearntChanges(removed, added, only_respells(written, common))


def sound_pairs(pairs: Pairs, subset: Corpus) -> Pairs:
    """Without those that change a number or a name, or change nothing although they have the old style."""
    changes, names, idle = learnt_changes(pairs, subset), _names(pairs), _wrongly_unchanged(pairs)

    def flaw(text: str, rewrite: str) -> str:
        if _numbers(text) != _numbers(rewrite) and not changes.allow(as_writing(text), as_writing(rewrite)):
            return "change a number"
        if {word.lower() for word in names.intersection(text.split())} - set(rewrite.lower().split()):
            return "change a name"
        return "change nothing in a sentence of the old style" if text == rewrite and text in idle else ""

    flaws = [flaw(given.text, wanted.text) for given, wanted in pairs]
    if counts := Counter(filter(None, flaws)):
        listed = ", ".join(f"{count:,} that {what}" for what, count in counts.most_common())
        log.warning("Note: of %s pairs, these are not learnt from: %s.", f"{len(pairs):,}", listed)
    return [pair for pair, found in zip(pairs, flaws, strict=True) if not found]


def _numbers(text: str) -> Counter[str]:
    return Counter(number.replace(",", "") for number in _NUMBER.findall(text))


def _swaps_number(text: str, rewrite: str) -> bool:
    return bool(_numbers(text) - _numbers(rewrite) and _numbers(rewrite) - _numbers(text))


def _names(pairs: Pairs) -> set[str]:
    """The words that have a capital inside a sentence, and never stand in lower case."""
    words, inside = set(), set()
    for (_, text), (_, rewrite) in pairs:
        tokens = text.split()
        words |= {*tokens, *rewrite.split()}
        inside |= {word for before, word in pairwise(tokens) if is_word(before) or before == ","}
    return {word for word in inside if word.istitle() and len(word) > 2 and word.lower() not in words}


def _wrongly_unchanged(pairs: Pairs) -> set[str]:
    """The sentences that are their own rewrites, and by naive Bayes like those that the pairs do change."""
    # Importing scikit-learn takes a second.
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.naive_bayes import MultinomialNB

    same = [text for (_, text), (_, rewrite) in pairs if text == rewrite]
    changed = [each for (_, text), (_, rewrite) in pairs if text != rewrite for each in (text, rewrite)]
    if not changed:
        return set(same)
    words = CountVectorizer(token_pattern=r"\S+", lowercase=False, binary=True)
    classifier = MultinomialNB().fit(words.fit_transform(changed), [True, False] * (len(changed) // 2))
    return set(compress(same, classifier.predict(words.transform(same)))) if same else set()
