"""The base class of the methods that rewrite ordinary, cased text, and the checks on their training pairs."""

import logging
import re
from abc import abstractmethod
from collections import Counter
from collections.abc import Sequence
from itertools import compress, pairwise

from restyle.data.corpus import Corpus, Sentence, withheld, words_of
from restyle.data.tokens import is_word
from restyle.methods.text import Proposal, SettingsT, TextMethod
from restyle.toolkit.text.detokenising import (
    as_writing,
    conventional,
    from_tokens,
    spaced,
    to_tokens,
    with_habits,
)
from restyle.toolkit.text.edits import LearntChanges, only_respells

log = logging.getLogger(__name__)

# Each pair is a sentence and its rewrite.
Pairs = Sequence[tuple[Sentence, Sentence]]

_NUMBER = re.compile(r"(?<!\S)\d[\d.,:]*(?!\S)")
_COUNTING = "zero one two three four five six seven eight nine ten eleven twelve"
_NUMBER_WORDS = _COUNTING.split()


class WritingMethod(TextMethod[SettingsT]):
    """A method that reads and writes ordinary text, and not a corpus's tokens."""

    as_written = False
    """Whether the model sees a sentence unchanged. Otherwise it gets a capital and a final mark first."""

    keeps_habits = True
    """Whether a rewrite gets its input's capitals and final mark. Otherwise these belong to the style."""

    changes = LearntChanges()
    """The numbers and other facts that a rewrite may change, because the training pairs do."""

    edits_stand_alone = False
    """Whether a rewrite still reads well if one of its edits is undone, as it does if it came from pairs."""

    @abstractmethod
    def write(self, texts: Sequence[str], to: Sequence[int], alternatives: bool) -> list[list[Proposal]]:
        """Propose at least one rewrite of each text in its style of `to`, the best first."""

    def propose_as_written(
        self, sentences: Sequence[str], to: Sequence[str], alternatives: bool = False
    ) -> list[list[Proposal]]:
        """Do what `propose` does, but for ordinary text. A sentence without words stays as it is."""
        pairs = list(zip(sentences, map(self.style_number, to), strict=True))
        asked = [(self._model_input(sentence), style) for sentence, style in pairs if is_word(sentence)]
        answers = iter(self.write([text for text, _ in asked], [style for _, style in asked], alternatives))
        return [
            [each._replace(text=self._like_input(each.text, sentence)) for each in next(answers)]
            if is_word(sentence)
            else [Proposal(sentence, 0)]
            for sentence in sentences
        ]

    def _model_input(self, sentence: str) -> str:
        return spaced(sentence) if self.as_written else conventional(sentence)

    def _like_input(self, output: str, sentence: str) -> str:
        if output == self._model_input(sentence):
            return sentence
        if self.as_written:
            return output
        return with_habits(output, sentence) if self.keeps_habits else output

    def propose(
        self, sentences: Sequence[str], to: Sequence[str], alternatives: bool = False
    ) -> list[list[Proposal]]:
        lower = all(word == word.lower() for word in self.vocabulary.words)
        return self._in_tokens(sentences, to, alternatives, lower and bool(self.vocabulary.words))

    def propose_cased(self, sentences: Sequence[str], to: Sequence[str]) -> list[list[Proposal]]:
        return self._in_tokens(sentences, to, alternatives=False, lower=False)

    def _in_tokens(
        self, sentences: Sequence[str], to: Sequence[str], alternatives: bool, lower: bool
    ) -> list[list[Proposal]]:
        found = self.propose_as_written([from_tokens(sentence) for sentence in sentences], to, alternatives)
        return [
            [
                Proposal(to_tokens(text.lower() if lower else text, sentence), confidence)
                for text, confidence in proposals
            ]
            for sentence, proposals in zip(sentences, found, strict=True)
        ]

    def transfer(self, sentences: Sequence[str], to: Sequence[str]) -> list[str]:
        return [proposals[0].text for proposals in self.propose(sentences, to)]


def learnt_changes(pairs: Pairs, subset: Corpus) -> LearntChanges:
    """Find the facts that the pairs change. A model stores them, so they have only the subset's words."""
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
    """Drop the pairs that change a number or a name, or that leave a sentence in the old style.

    Pairs may come from a large model, which makes such mistakes.
    """
    changes, capitalised, unchanged = (
        learnt_changes(pairs, subset),
        _capitalised(pairs),
        _wrongly_unchanged(pairs),
    )
    names = _names(pairs, capitalised)

    def flaw(text: str, rewrite: str) -> str:
        differ = _numbers(text) != _numbers(rewrite) or _swaps_number(text, rewrite)
        if differ and not changes.allow(as_writing(text), as_writing(rewrite)):
            return "change a number"
        lost = {word.lower() for word in names.intersection(text.split())} - set(rewrite.lower().split())
        if lost or _swaps_name(text, rewrite, capitalised):
            return "change a name"
        return (
            "change nothing in a sentence of the old style" if text == rewrite and text in unchanged else ""
        )

    flaws = [flaw(given.text, wanted.text) for given, wanted in pairs]
    if counts := Counter(filter(None, flaws)):
        listed = ", ".join(f"{count:,} that {what}" for what, count in counts.most_common())
        log.warning("Note: of %s pairs, these are not learnt from: %s.", f"{len(pairs):,}", listed)
    return [pair for pair, found in zip(pairs, flaws, strict=True) if not found]


def _numbers(text: str) -> Counter[str]:
    return Counter(number.replace(",", "") for number in _NUMBER.findall(text))


def _swaps_number(text: str, rewrite: str) -> bool:
    """Tell whether one number replaces another, also if it is in words or has a unit joined to it."""

    def amounts(sentence: str) -> Counter[str]:
        words = sentence.lower().replace(",", "").split()
        in_words = (str(_NUMBER_WORDS.index(word)) for word in words if word in _NUMBER_WORDS)
        return Counter([*in_words, *(found[0] for word in words if (found := re.match(r"\d[\d.:]*", word)))])

    old, new = amounts(text), amounts(rewrite)
    return bool(old - new and new - old)


def _swaps_name(text: str, rewrite: str, capitalised: set[str]) -> bool:
    """Tell whether one name replaces another. Names with one initial, as Facebook and FB, are the same."""
    old, new = ({word[0] for word in capitalised.intersection(each.split())} for each in (text, rewrite))
    initials = [{word[0].upper() for word in each.split()} for each in (text, rewrite)]
    return bool(old - initials[1] and new - initials[0])


def _capitalised(pairs: Pairs) -> set[str]:
    """Find the words that start with a capital, and never occur in lower case."""
    words = {word for pair in pairs for _, text in pair for word in text.split()}
    return {word for word in words if word[0].isupper() and len(word) > 1 and word.lower() not in words}


def _names(pairs: Pairs, capitalised: set[str]) -> set[str]:
    """Find the capitalised words that occur inside a sentence and have no further capital."""
    neighbours = (each for (_, text), _ in pairs for each in pairwise(text.split()))
    inside = {word for before, word in neighbours if is_word(before) or before == ","}
    return {word for word in inside & capitalised if word.istitle() and len(word) > 2}


def _wrongly_unchanged(pairs: Pairs) -> set[str]:
    """Find the unchanged sentences that, by naive Bayes, resemble those which the pairs do change."""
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
