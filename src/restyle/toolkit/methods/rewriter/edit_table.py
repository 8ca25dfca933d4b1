"""The edit table: what a corpus's pairs do with each word, and so which edits a writer may make.

It has three uses. Its surest entries are applied before the writer reads a sentence. It undoes the edits of a
rewrite that the pairs do not support. And it finds the words of the old style that a rewrite still has.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, pairwise
from statistics import quantiles
from typing import Any, Self

import regex

from restyle.toolkit.text.alignment import (
    MAX_OLD_WORDS,
    WORD,
    Alignment,
    WordEdit,
    by_spelling,
    is_respelling,
    letters,
)
from restyle.toolkit.text.tokens import in_tokens

# An entry is sure if it has this share of its word's occurrences, and supported if it has that one.
SURE, SUPPORTED = 0.8, 0.05

# What the pairs do to an ordinary word may be a slip or depend on the context, until it is seen so often.
MIN_COUNT = 3

# A style paraphrases if over half its pairs have an edit that no other pair supports, or if in a third such
# an edit replaces words that are spelt rightly. RoCS-MT has 0.27 and 0.17, and ParaDetox 0.66 and 0.48.
MAX_UNSUPPORTED, MAX_REWORDED = 1 / 2, 1 / 3

# A word is of the old style if the pairs keep less than this share of its occurrences.
MAX_KEPT = 0.25

# The chance that a rewrite has the wanted style if it has no such word.
CLEAN = 0.998

# A style may drop a negation if more than this share of the pairs that have one do.
MAX_DROPPED = 0.25

# In a word of up to so many letters, one other letter mostly makes another word.
SHORT_LETTERS = 5

# So many words in a row that a rewrite has twice are a repeated span.
SPAN = 3

NEGATION = regex.compile(
    r"""\b(?: no | not | never | none | nothing? | nobody | nowhere | neither | nor | without | cannot
    | (?:ca|wo|sha|ai|do|does|did|is|are|was|were|has|have|had|could|would|should|must|need) n['\u2019]?t
    )\b""",
    regex.VERBOSE | regex.IGNORECASE,
)

# Words in capitals are shouted if one is a usual word of so many letters, or of one fewer among several.
SHOUTED_LETTERS = 4
_CAPITALS = regex.compile(r"(?<![\w'])\p{Lu}[\p{Lu}']*(?:,? \p{Lu}[\p{Lu}']*)*(?![\w'])")

# A hyphen, a slash or a full stop that joins two words, so that neither stands alone.
_JOINED = regex.compile(r"(?<=\w[-/.*])|[-/.*]\w")

# For each word or two, how often each text stands in its place. Insertions have the key "".
Counts = Mapping[str, Mapping[str, int]]

# What is counted for a word that is part of a longer edit, or that gets a private word.
OTHER = "?"


@dataclass(frozen=True)
class Lexicon:
    """What is known of single words, in lower case."""

    is_usual: Callable[[str], bool]
    """Whether a word is so usual in the language that it is no misspelling."""
    tokens: Container[str]
    """The tokens of the corpus, without those that it withholds."""

    def is_public(self, word: str) -> bool:
        return word in self.tokens or all(each in self.tokens for each in in_tokens(word).split())

    def has(self, word: str) -> bool:
        return self.is_public(word) or self.is_usual(word)


def _key(words: str) -> str:
    """Lower the case, unless all is in capitals: "ATM" is not "atm"."""
    return words if words.isupper() and len(words) > 1 else words.lower()


def _entries(alignment: Alignment) -> Iterator[tuple[list[str], str]]:
    """Yield the words of each part of an alignment, and the text in their place."""
    parts, done = alignment.parts, None
    for part, following in pairwise([*parts, None]):
        if part is done or part is None:
            continue
        old, new = alignment.old(part), alignment.new(part)
        # "kinda" is "kind of", though it is more like "kind".
        if following and not following.old and letters(old) != letters(new):
            longer = f"{new} {alignment.new(following)}"
            if new and is_respelling(old.lower(), longer.lower()):
                new, done = longer, following
        # A capital at the start belongs to the place, and not to the word.
        if alignment.starts_sentence(part) and not regex.match(r"I\b|\p{Lu}{2}", new):
            new = new[:1].lower() + new[1:]
        if len(part.old) == len(new.split()) and letters(old) != letters(new):
            yield from (([word], other) for word, other in zip(old.split(), new.split(), strict=True))
        else:
            yield old.split(), new


def _counts(alignments: Iterable[Alignment]) -> Counts:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for words, new in chain.from_iterable(map(_entries, alignments)):
        if not words:
            counts[""].update(new.lower().split())
        elif len(words) == 1 or (new and len(words) <= MAX_OLD_WORDS):
            counts[_key(" ".join(words))][new] += 1
        for word in words if len(words) > 1 else ():
            is_kept = letters(" ".join(words)) == letters(new)
            counts[_key(word)][word if is_kept else OTHER if new else ""] += 1
    return counts


@dataclass(frozen=True)
class EditTable:
    """The edits of the pairs of one direction."""

    lexicon: Lexicon
    counts: Counts
    free_words: int | None = None
    """How many words that the input lacks an unsupported edit may bring. None: no such edit is kept."""
    drops_negations: bool = False

    @classmethod
    def of(cls, pairs: Sequence[tuple[str, str]], lexicon: Lexicon) -> Self:
        """Align the pairs by spelling, and then again with the edits that this has found."""
        first = cls(lexicon, _counts(Alignment(*pair) for pair in pairs))
        alignments = [Alignment(*pair, first._repeated) for pair in pairs]
        table = replace(first, counts=_counts(alignments))
        novel = [
            [edit for edit in each.edits if not table._is_supported(each, edit, own=1)] for each in alignments
        ]
        edited = [(each, edits) for each, edits in zip(alignments, novel, strict=True) if edits]
        reworded = sum(any(table._is_rewording(each, edit) for edit in edits) for each, edits in edited)
        paraphrases = len(edited) > MAX_UNSUPPORTED * len(pairs) or reworded > MAX_REWORDED * len(pairs)
        sizes = [len(_from_nowhere(each, edit)) for each, edits in edited for edit in edits]
        negated = [rewrite for text, rewrite in pairs if NEGATION.search(text)]
        return replace(
            table,
            free_words=math.ceil(quantiles(sizes * 2, n=50)[-1]) if paraphrases else None,
            drops_negations=sum(not NEGATION.search(each) for each in negated) > MAX_DROPPED * len(negated),
        )

    def public(self) -> Self:
        """Keep the entries that have only public words, or that correct the spelling of one."""

        def is_public(text: str) -> bool:
            return all(map(self.lexicon.is_public, text.lower().split()))

        counts = {}
        for old, entries in self.counts.items():
            kept = {
                new: count
                for new, count in entries.items()
                if is_public(new) and (is_public(old) or is_respelling(old.lower(), new.lower()))
            }
            if old and (kept or is_public(old)) and (rest := sum(entries.values()) - sum(kept.values())):
                kept[OTHER] = kept.get(OTHER, 0) + rest
            if kept:
                counts[old] = kept
        return replace(self, counts=counts)

    def record(self) -> dict[str, Any]:
        return {"counts": self.counts, "free_words": self.free_words, "drops_negations": self.drops_negations}

    @cached_property
    def _uncased(self) -> dict[str, Counter[str]]:
        found: dict[str, Counter[str]] = defaultdict(Counter)
        for old, entries in self.counts.items():
            for new, count in entries.items():
                found[old.lower()][new.lower()] += count
        return dict(found)

    def _is_misspelt(self, word: str) -> bool:
        return " " not in word and not self.lexicon.is_usual(word) and word not in self._uncased.get(word, ())

    def _seen(self, old: str, new: str, least: int) -> int:
        """Count an edit in the pairs. It is 0 if that is below `least`, or is rare for its word."""
        entries = self._uncased.get(old)
        count = entries[new] if entries else 0
        # An inserted word is one of many, and need be common only if it turns the meaning round.
        share = SUPPORTED if old or _negations(new) else 0
        return count if entries and count >= max(least, share * entries.total()) else 0

    def _repeated(self, old: str, new: str) -> float:
        return self._seen(old, new, 2) + by_spelling(old, new)

    def _support(self, old: str, new: str, own: int = 0) -> float:
        """Measure the support for an edit. `own` of its occurrences in the pairs do not count."""
        if not (old and new):
            sides = [(word, "") for word in old.split()] + [("", word) for word in new.split()]
            return min(self._seen(*each, MIN_COUNT + own) for each in sides)
        seen, likeness = self._seen(old, new, 1 + own), by_spelling(old, new)
        # "a" is seldom "an", but where it is, little can go wrong.
        if not seen and _differ_by_last_letter(old, new) and self._uncased.get(old, Counter())[new] > 1 + own:
            return 1
        if likeness and (_is_other_short_word(old, new) or not all(map(self.lexicon.has, new.split()))):
            likeness = 0
        if (seen or likeness) and self._is_misspelt(old):
            return seen + likeness
        return seen if likeness or seen > 1 + own else 0

    def _is_supported(self, alignment: Alignment, edit: WordEdit, own: int = 0) -> bool:
        return bool(self._support(alignment.old(edit).lower(), alignment.new(edit).lower(), own))

    def _is_rewording(self, alignment: Alignment, edit: WordEdit) -> bool:
        words = alignment.old(edit).lower().split()
        return bool(words and edit.new) and not any(map(self._is_misspelt, words))

    @cached_property
    def _sure(self) -> dict[str, tuple[str, int]]:
        """Map each word that the pairs nearly always replace in one way to that text and its count."""
        found = {}
        for old, entries in self.counts.items() if self.free_words is None else ():
            new = max(entries, key=entries.__getitem__)
            if not old or " " in old or new.lower() in ("", OTHER, old.lower()):
                continue
            count = sum(each for text, each in entries.items() if text.lower() == new.lower())
            is_form = letters(old) == letters(new)
            if self._is_misspelt(old.lower()):
                least = 1 if is_form or is_respelling(old.lower(), new.lower()) else 2
            elif is_form or len(old) == 1:
                # Only the context tells "its" from "it's", and plan "b" from "be".
                continue
            else:
                least = MIN_COUNT
            if count >= max(least, SURE * sum(entries.values())):
                found[old] = new, count
        return found

    @cached_property
    def _lowers_capitals(self) -> bool:
        """Whether the pairs nearly always put a usual word that is all in capitals into lower case."""
        counts = Counter[bool]()
        for old, entries in self.counts.items():
            if old.isupper() and self.lexicon.is_usual(old.lower()):
                for new, count in entries.items():
                    counts[new.isupper()] += count
        return self.free_words is None and counts[False] >= max(MIN_COUNT, SURE * counts.total())

    def _without_shouting(self, capitals: regex.Match[str]) -> str:
        # A short word alone may be a name, as in "the IT desk".
        least = SHOUTED_LETTERS - (" " in capitals[0])
        words = (word for word in WORD.findall(capitals[0].lower()) if len(word) >= least)
        return capitals[0].lower() if any(map(self.lexicon.is_usual, words)) else capitals[0]

    def apply(self, text: str, least: int = 1) -> str:
        """Make the sure edits that were seen at least so often."""
        if self._lowers_capitals:
            text = _CAPITALS.sub(self._without_shouting, text)

        def replaced(word: regex.Match[str]) -> str:
            new, count = self._sure.get(_key(word[0]), ("", 0))
            if count < least or _JOINED.match(text, word.start()) or _JOINED.match(text, word.end()):
                return word[0]
            return new[0].upper() + new[1:] if word[0].istitle() else new

        return WORD.sub(replaced, text)

    def checked(self, source: str, rewrite: str) -> str:
        """Undo each edit that brings in content from nowhere, repeats a span or drops a negation."""
        alignment = Alignment(source, rewrite, self._support)
        is_affirmed = bool(_negations(source)) and not _negations(rewrite)
        repeats = set(_repeats(alignment))

        def is_sound(edit: WordEdit) -> bool:
            is_supported, is_strict = self._is_supported(alignment, edit), self.free_words is None
            if repeats.intersection(edit.new) and not (edit.old and is_supported):
                return False
            # A paraphrase may move its negation to another edit.
            loses = _negations(alignment.old(edit)) > _negations(alignment.new(edit))
            if loses and (is_strict or is_affirmed) and not self.drops_negations:
                return False
            if is_supported or self.free_words is None:
                return is_supported
            brought = _from_nowhere(alignment, edit)
            return len(brought) <= self.free_words and all(map(self.lexicon.is_public, brought))

        unsound = [edit for edit in alignment.edits if not is_sound(edit)]
        return alignment.without({*unsound, *self._beside(alignment, unsound)})

    def _beside(self, alignment: Alignment, unsound: Container[WordEdit]) -> Iterator[WordEdit]:
        """Find the changes of usual words beside an unsound insertion or deletion, which are a part of it.

        From "mine is" to "my body is", undoing the insertion alone would leave "my is".
        """
        for pair in pairwise(alignment.parts):
            for gap, other in (pair, pair[::-1]):
                old, new = alignment.old(other).lower(), alignment.new(other).lower()
                is_whole = gap in unsound and not (gap.old and gap.new)
                if is_whole and old != new and old in self._uncased.get(old, ()):
                    yield other

    def odds(self, text: str) -> float:
        """Estimate the log odds that a text has the wanted style, by how seldom the pairs keep its words."""
        chance = CLEAN
        for word in WORD.findall(text.lower()):
            chance *= self._old_style.get(word, 1)
        return math.log(max(chance, 1e-12) / (1 - chance))

    @cached_property
    def _old_style(self) -> dict[str, float]:
        """Map each word that the pairs seldom keep to the share that they do."""
        shares = (
            (
                old,
                (sum(count for new, count in entries.items() if letters(new) == letters(old)) + 0.5)
                / (entries.total() + 1),
            )
            for old, entries in self._uncased.items()
        )
        return {old: share for old, share in shares if share < MAX_KEPT}


def _differ_by_last_letter(first: str, second: str) -> bool:
    return first == second[:-1] or second == first[:-1]


def _is_other_short_word(old: str, new: str) -> bool:
    """Tell whether two short words differ in a letter. In RoCS-MT, that is seldom a slip."""
    return len(old) == len(new) <= SHORT_LETTERS and set(old) != set(new)


def _negations(text: str) -> int:
    return len(NEGATION.findall(text))


def _from_nowhere(alignment: Alignment, edit: WordEdit) -> list[str]:
    """List the edit's new words that the source has nowhere."""
    given = set(map(letters, alignment.old_words))
    return [word for word in alignment.new(edit).lower().split() if letters(word) not in given]


def _repeats(alignment: Alignment) -> Iterator[int]:
    """Find where the rewrite doubles a word, or repeats a span of the source, as the source does not."""

    def spans(words: Sequence[str]) -> Iterator[tuple[tuple[str, ...], range]]:
        keys = list(map(letters, words))
        for size in (2, SPAN):
            for start in range(len(keys) - size + 1):
                yield tuple(keys[start : start + size]), range(start, start + size)

    given, written = (
        Counter(span for span, _ in spans(each)) for each in (alignment.old_words, alignment.new_words)
    )
    for span, places in spans(alignment.new_words):
        is_twice = given[span] > 0 if len(span) == SPAN else span[0] == span[1]
        if is_twice and written[span] > given[span]:
            yield from places
