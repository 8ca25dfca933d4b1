"""More pairs from few: an input gets further faults, of the kinds and at the rates that the pairs mend."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher

import regex

from restyle.toolkit.methods.rewriter.edit_table import OTHER, EditTable
from restyle.toolkit.text.alignment import WORD, is_respelling, letters

# The marks that an input may lack.
MARKS = {
    "'": regex.compile(r"(?<=\w)'(?=\w)"),
    **{mark: regex.compile(rf"(?<=\w){regex.escape(mark)}(?!\S)") for mark in ",.?"},
}

# No word is replaced more often than this, so that the writer also sees it unchanged.
MAX_RATE = 0.5

# A slip changes at most so many letters in a row, of a word with at least so many.
MAX_SLIP, MIN_LETTERS = 3, 4


class Noise:
    """Runs the edit table backwards. `rate` multiplies the rate at which the pairs have each fault."""

    def __init__(self, pairs: Sequence[tuple[str, str]], table: EditTable, rate: float) -> None:
        texts, rewrites = (" ".join(side) for side in zip(*pairs, strict=True))
        occurrences = Counter(WORD.findall(rewrites.lower()))

        def lacking(pattern: regex.Pattern[str]) -> float:
            return rate * (1 - (len(pattern.findall(texts)) + 1) / (len(pattern.findall(rewrites)) + 1))

        self._lower_case = lacking(regex.compile(r"\b\p{Lu}(?!\p{Lu})"))
        self._marks = {pattern: lacking(pattern) for pattern in MARKS.values()}
        self._variants: dict[str, Counter[str]] = defaultdict(Counter)
        self._slips: Counter[tuple[str, str]] = Counter()
        for old, entries in table.counts.items():
            for new, count in entries.items():
                if old and new not in ("", OTHER) and " " not in old + new and letters(old) != letters(new):
                    self._add(old.lower(), new.lower(), count)
        self._rates = {
            word: min(rate * variants.total() / max(occurrences[word], 1), MAX_RATE)
            for word, variants in self._variants.items()
        }
        long_words = sum(count for word, count in occurrences.items() if len(word) >= MIN_LETTERS)
        self._slip_rate = min(rate * self._slips.total() / max(long_words, 1), MAX_RATE)

    def _add(self, old: str, new: str, count: int) -> None:
        if is_respelling(old, new) and len(new) >= MIN_LETTERS:
            # A slip is learnt with the letter before it.
            changes = [each for each in SequenceMatcher(None, new, old).get_opcodes() if each[0] != "equal"]
            (_, start, _, first, _), (_, _, end, _, last) = changes[0], changes[-1]
            if max(end - start, last - first) <= MAX_SLIP:
                self._slips[new[start - 1 : end], old[first - 1 : last]] += 1
        if count > 1 or is_respelling(old, new):
            self._variants[new][old] += count

    def __call__(self, text: str, rng: random.Random) -> str:
        text = WORD.sub(lambda word: self._misspelt(word[0], rng), text)
        # One draw decides them all, since who leaves out one mark leaves out others.
        care = rng.random()
        for pattern, rate in self._marks.items():
            text = pattern.sub("", text) if care < rate else text
        return text.lower() if care < self._lower_case else text

    def _misspelt(self, word: str, rng: random.Random) -> str:
        if rng.random() < self._rates.get(word.lower(), 0):
            variants = self._variants[word.lower()]
            return rng.choices(list(variants), list(variants.values()))[0]
        if word.isalpha() and word.islower() and len(word) >= MIN_LETTERS and rng.random() < self._slip_rate:
            slips = {slip: count for slip, count in self._slips.items() if slip[0] in word}
            if slips:
                return word.replace(*rng.choices(list(slips), list(slips.values()))[0], 1)
        return word
