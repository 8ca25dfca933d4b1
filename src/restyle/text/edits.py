"""What a rewrite changed, word by word."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import takewhile

import regex

from restyle.text.tokens import UNSPACED

_WORD = regex.compile(rf"{UNSPACED}|\w+(?:['\u2019]\w+)*|(?!\s)\X")


@dataclass(frozen=True)
class Edit:
    """`source[start:end]` is `old`, and the output has `new` in its place. Either may be empty."""

    start: int
    end: int
    old: str
    new: str


def _same_words(source: str, output: str) -> Iterator[tuple[tuple[int, int], tuple[int, int]]]:
    """Where each word that both have stands in the one and in the other, and at last their ends."""
    before, after = list(_WORD.finditer(source)), list(_WORD.finditer(output))
    matcher = SequenceMatcher(None, [each[0] for each in before], [each[0] for each in after])
    for first, second, size in matcher.get_matching_blocks():
        for step in range(size):
            yield before[first + step].span(), after[second + step].span()
    yield (len(source), len(source)), (len(output), len(output))


def _shared_space(first: str, second: str) -> int:
    """The length of the white space with which both begin."""
    pairs = zip(first, second, strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1] and pair[0].isspace(), pairs)))


def edits_between(source: str, output: str) -> list[Edit]:
    edits, start, theirs = [], 0, 0
    for (end, next_start), (their_end, next_theirs) in _same_words(source, output):
        old, new = source[start:end], output[theirs:their_end]
        if old != new:
            left = _shared_space(old, new)
            right = _shared_space(old[left:][::-1], new[left:][::-1])
            edits.append(
                Edit(start + left, end - right, old[left : len(old) - right], new[left : len(new) - right])
            )
        start, theirs = next_start, next_theirs
    return edits


def with_edits(source: str, edits: Iterable[Edit]) -> str:
    parts, done = [], 0
    for edit in edits:
        parts += [source[done : edit.start], edit.new]
        done = edit.end
    return "".join(parts) + source[done:]
