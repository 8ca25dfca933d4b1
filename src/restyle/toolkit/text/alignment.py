"""Aligning a sentence with its rewrite word by word, so that each edit can be judged and undone by itself.

Capitals, apostrophes and punctuation are the *form* of a text. They are no edits here, and stay as the
rewrite has them.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import product
from typing import NamedTuple

import regex

from restyle.toolkit.text.tokens import UNSPACED

WORD = regex.compile(
    rf"{UNSPACED}|(?:(?!{UNSPACED})\w)+(?:(?:['\u2019]|(?<=\b\p{{L}})/(?=\p{{L}}\b))\w+)*|(?=[\p{{S}}&@%])\X"
)

_AFTER_A_SENTENCE = regex.compile(r"(?r)(?:^|[\p{Sentence_Terminal}:\"\u201c])\W*")

# An edit that is recognised inside a longer change replaces at most so many words by at most so many.
MAX_OLD_WORDS, MAX_NEW_WORDS = 2, 7

# The share of their letters that a misspelling and its word have in common. Chosen on RoCS-MT's dev set.
MIN_SIMILARITY = 0.7

# An abbreviation has at least this share of its word's letters. A shorter one could stand for anything.
MIN_ABBREVIATED = 0.3

# How well it is known that some words stand for others, both in lower case. 0 is not at all.
Support = Callable[[str, str], float]


class WordEdit(NamedTuple):
    """Words of a source, and those that stand in their place in the rewrite. Either may be none."""

    old: range
    new: range


def letters(words: str) -> str:
    """Reduce words to what does not change with their form."""
    return words.lower().replace("'", "").replace("\u2019", "").replace(" ", "")


def is_respelling(old: str, new: str) -> bool:
    """Tell whether one word is a misspelling or an abbreviation of another, or is the initials of several."""
    word, whole = letters(old), letters(new)
    if " " in old or not (word.isalpha() and whole.isalpha()) or word[0] != whole[0]:
        return False
    if " " in new and word == "".join(each[0] for each in new.split()):
        return True
    once = regex.sub(r"(.)\1+", r"\1", word)
    if once == regex.sub(r"(.)\1+", r"\1", whole):
        return True
    rest = iter(whole)
    if (
        " " not in new
        and len(word) >= max(3, MIN_ABBREVIATED * len(whole))
        and all(each in rest for each in word)
    ):
        return True
    return len(word) > 3 and SequenceMatcher(None, word, whole).ratio() >= MIN_SIMILARITY


def by_spelling(old: str, new: str) -> float:
    """Support a respelling, the more the closer it is."""
    return SequenceMatcher(None, letters(old), letters(new)).ratio() if is_respelling(old, new) else 0


class Alignment:
    """The edits that turn a source into its rewrite. `support` finds the single edits in a longer change."""

    def __init__(self, source: str, rewrite: str, support: Support = by_spelling) -> None:
        self.source, self.rewrite, self._support = source, rewrite, support
        self._old_spans, self._new_spans = ([*WORD.finditer(text)] for text in (source, rewrite))
        self.old_words: list[str] = [each[0] for each in self._old_spans]
        self.new_words: list[str] = [each[0] for each in self._new_spans]
        self.parts = list(self._parts())
        """All the words of both texts in order, the kept ones too."""
        self.edits = [part for part in self.parts if letters(self.old(part)) != letters(self.new(part))]

    def old(self, edit: WordEdit) -> str:
        return " ".join(self.old_words[edit.old.start : edit.old.stop])

    def new(self, edit: WordEdit) -> str:
        return " ".join(self.new_words[edit.new.start : edit.new.stop])

    def starts_sentence(self, edit: WordEdit) -> bool:
        """Tell whether the new words stand where the rewrite starts a sentence or a quotation."""
        return bool(_AFTER_A_SENTENCE.match(self.rewrite, 0, _extent(self._new_spans, edit.new)[0]))

    def _parts(self) -> Iterator[WordEdit]:
        before, after = (list(map(letters, words)) for words in (self.old_words, self.new_words))
        for kind, start, end, first, last in SequenceMatcher(
            None, before, after, autojunk=False
        ).get_opcodes():
            if kind == "equal":
                for own, other in enumerate(range(first, last), start):
                    yield WordEdit(range(own, own + 1), range(other, other + 1))
            else:
                yield from self._split(range(start, end), range(first, last))

    def _split(self, old: range, new: range) -> Iterator[WordEdit]:
        """Find the supported edits in a change, from left to right. What lies between two is one edit."""
        start, first = old.start, new.start
        for own in old:
            places = range(first, new.stop) if own >= start else ()
            found = (self._best(range(own, old.stop), range(other, new.stop)) for other in places)
            if edit := next(filter(None, found), None):
                if start < own or first < edit.new.start:
                    yield WordEdit(range(start, own), range(first, edit.new.start))
                yield edit
                start, first = edit.old.stop, edit.new.stop
        if start < old.stop or first < new.stop:
            yield WordEdit(range(start, old.stop), range(first, new.stop))

    def _best(self, old: range, new: range) -> WordEdit | None:
        """Find the best supported edit that starts where both ranges do."""
        best, most = None, 0.0
        for size, new_size in product(range(len(old[:MAX_OLD_WORDS])), range(len(new[:MAX_NEW_WORDS]))):
            edit = WordEdit(old[: size + 1], new[: new_size + 1])
            given, written = self.old(edit).lower(), self.new(edit).lower()
            if letters(given) == letters(written):
                return edit
            if (support := self._support(given, written)) > most:
                best, most = edit, support
        return best

    def without(self, edits: Iterable[WordEdit]) -> str:
        """Undo some of the edits in the rewrite."""
        text = self.rewrite
        for edit in sorted(edits, key=lambda each: (each.new.start, each.old.start), reverse=True):
            start, end = _extent(self._new_spans, edit.new)
            old = self.source[slice(*_extent(self._old_spans, edit.old))]
            before, after = text[:start], text[end:]
            if not edit.new:
                old = f" {old}" if edit.new.start else f"{old} "
            elif not old and edit.new.start:
                # Of the marks on both sides of the words, those that follow them stay.
                is_closed = not after.startswith(" ")
                before = before.rstrip(" ,;:.!?" if is_closed and after[:1] in ",;:.!?" else " ")
            elif not old:
                after = after.lstrip(" ,;:.!?")
            text = before + old + after
            if not edit.new.start and self.new_words and self.new_words[0][0].isupper():
                text = self._with_capital(edit, before, old, after)
        return text

    def _with_capital(self, edit: WordEdit, before: str, old: str, after: str) -> str:
        """Move the capital to the word that now starts the rewrite."""
        following = self.old_words[edit.old.stop :][:1]
        if not edit.new and following and following[0].islower() and not regex.match(r"I\b", after):
            after = after[:1].lower() + after[1:]
        rest = old + after
        return before + rest[:1].upper() + rest[1:]


def _extent(words: Sequence[regex.Match[str]], places: range) -> tuple[int, int]:
    """Find where some words start and end. If there are none, that is the end of the word before."""
    if places:
        return words[places.start].start(), words[places.stop - 1].end()
    place = words[places.start - 1].end() if places.start else words[0].start() if words else 0
    return place, place
