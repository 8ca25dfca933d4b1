"""Signs that a file is not the rewrites of these sources, however well it may score."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import numpy as np

from restyle.text.tokens import is_word
from restyle.text.treebank import identity

# A line belongs to another source if its cosine with that is this high, and twice that with its own.
ALIKE = 0.35
# So many lines in a row that all belong the same distance away are no accident.
IN_A_ROW = 4
# Of a longer file, this many stretches of lines are looked at.
STRETCHES, STRETCH = 100, 20


def doubts(lines: Sequence[str], sources: Sequence[str], name: object) -> Iterator[str]:
    """Warnings about outputs or references, which stand line for line beside their sources."""
    pairs = list(zip(lines, sources, strict=True))
    if warning := without_words(lines, sources, name):
        yield warning
    echoes = sum(_starts_with(line, source) for line, source in pairs)
    if 2 * echoes > len(pairs):
        yield (
            f"Warning: {echoes:,} of the {len(lines):,} lines of {name} start with their whole source and go "
            "on. If source and rewrite stand side by side in columns, keep only the rewrite."
        )
    if stray := out_of_step(lines, sources):
        yield (
            f"Warning: the lines of {name} do not match their sources: line {stray[0]} is more like line "
            f"{stray[1]} of the sources, and it is not the only one. Check that both are in the same order."
        )


def without_words(lines: Sequence[str], sources: Sequence[str], name: object) -> str:
    """A warning if any line holds no words though its source does. Otherwise it is empty."""
    pairs = enumerate(zip(lines, sources, strict=True), 1)
    numbers = [number for number, (line, source) in pairs if is_word(source) and not is_word(line)]
    if not numbers:
        return ""
    return (
        f"Warning: {len(numbers):,} of the {len(lines):,} sentences in {name} hold no words, the first being "
        f"number {numbers[0]}. A judge may still give such a sentence the wanted style."
    )


def _starts_with(line: str, source: str) -> bool:
    ours, theirs = identity(line), identity(source)
    return ours.startswith(theirs) and len(ours) > 1.5 * len(theirs) > 0


def out_of_step(lines: Sequence[str], sources: Sequence[str]) -> tuple[int, int] | None:
    """The numbers of a line and of the source that it belongs to, if the files are in different orders.

    One line may resemble another's source by chance. So it takes most lines, or a shifted stretch of them.
    """
    nearest = _nearest_sources(lines, sources)
    strays = {line: source for line, source in nearest.items() if source != line}
    shifts = groupby(nearest, lambda line: nearest[line] - line)
    shifted = [run for shift, group in shifts if shift and len(run := list(group)) >= IN_A_ROW]
    if shifted:
        return shifted[0][0] + 1, strays[shifted[0][0]] + 1
    if len(set(strays.values())) > max(1, len(nearest) / 2):
        return min(strays) + 1, strays[min(strays)] + 1
    return None


def _nearest_sources(lines: Sequence[str], sources: Sequence[str]) -> dict[int, int]:
    """For each line that resembles any source, the one that it belongs to. In doubt that is its own."""
    words = [set(re.findall(r"\w+", source.lower())) for source in sources]
    counts = Counter(word for each in words for word in each)
    columns = {word: column for column, word in enumerate(counts)}
    # A rare word says more about which sentence this is.
    weights = np.log((len(sources) + 1) / np.array(list(counts.values()), dtype=float))
    theirs, nearest = _unit_rows(words, columns, weights).T.tocsr(), {}
    for start in range(0, len(lines), max(STRETCH, len(lines) // STRETCHES)):
        stretch = [set(re.findall(r"\w+", line.lower())) for line in lines[start : start + STRETCH]]
        for line, cosines in enumerate((_unit_rows(stretch, columns, weights) @ theirs).toarray(), start):
            best = int(cosines.argmax())
            if cosines[best] >= ALIKE:
                nearest[line] = best if cosines[best] > 2 * cosines[line] else line
    return nearest


def _unit_rows(sentences: Sequence[set[str]], columns: dict[str, int], weights: np.ndarray) -> Any:
    """A sparse row of length 1 for each sentence, with the weights of its words that the sources have."""
    # Most jobs that load this module never get here.
    from scipy import sparse

    known = [[columns[word] for word in each if word in columns] for each in sentences]
    places = np.array([column for each in known for column in each], dtype=int)
    rows = np.repeat(np.arange(len(known)), [len(each) for each in known])
    lengths = np.sqrt(np.bincount(rows, weights[places] ** 2, minlength=len(known)))
    return sparse.csr_array((weights[places] / lengths[rows], (rows, places)), (len(known), len(columns)))
