"""Aligning references and other people's outputs with the test set."""

import logging
from collections import defaultdict, deque
from collections.abc import Sequence

from restyle.data.corpus import Corpus
from restyle.data.own import clean, records
from restyle.data.plausibility import doubts
from restyle.data.readers import numbered_lines
from restyle.data.registry import Part, Rewrites
from restyle.data.toolkits import Say, beside_sources, without_markers
from restyle.errors import RestyleError
from restyle.storage.files import last_filled
from restyle.text.treebank import squeeze

log = logging.getLogger(__name__)


def plain_rewrites(
    lines: Sequence[str], sources: Sequence[str], name: object, say: Say, may_be_blank: bool = False
) -> tuple[list[str], list[str]]:
    """Outputs or references without what a toolkit added to them, and the names of the steps that took."""
    lines, steps = without_markers(beside_sources(lines, sources, name, say), sources, name, say)
    filled = [
        source if may_be_blank and not line.strip() else line
        for line, source in zip(lines, sources, strict=True)
    ]
    for doubt in doubts(filled, sources, name):
        say(doubt)
    return lines, steps


def _key(source: str) -> str:
    # Released files differ from the test set in spacing, and in the direction of some quotes.
    return "".join(source.replace("``", "''").split())


def _of_test_sentences(lines: list[str], part: Rewrites, test: Part) -> list[str]:
    """Without those beside an empty line or an ignored row, which is no test sentence."""
    found = records(test)
    if not last_filled([record.text for record in found]) <= len(lines) or last_filled(lines) > len(found):
        raise RestyleError(f"{part.location} has {len(lines)} lines, but {test.location} has {len(found)}.")
    return [line for line, (_, style, text) in zip(lines, found, strict=False) if style and text.strip()]


def align(parts: Sequence[Rewrites], test: Corpus, steps: list[str] | None = None) -> list[str]:
    """One rewrite for each test sentence.

    What a toolkit added to a user's file is removed, and the name of each such step is added to `steps`.
    """
    found: dict[int, str] = {}
    for part in parts:
        places = [index for index, sentence in enumerate(test) if part.style in (None, sentence.style)]
        lines = (
            [each.text for each in records(part)] if part.own else [line for _, line in numbered_lines(part)]
        )
        if part.beside:
            lines = _of_test_sentences(lines, part, part.beside)
        lines = [line for number, line in enumerate(lines, 1) if number not in part.surplus]
        for number in sorted(part.lacking):
            lines.insert(number - 1, "")
        lines = lines[: max(len(places), last_filled(lines))]
        if len(lines) != len(places):
            raise RestyleError(f"{part.location} has {len(lines)} lines for {len(places)} test sentences.")
        if part.own:
            sources = [test[index].text for index in places]
            lines, taken = plain_rewrites(lines, sources, part.location, log.warning)
            lines = [clean(line, part.own) for line in lines]
            if steps is not None:
                steps += taken
        if part.column is None:
            found.update(zip(places, lines, strict=True))
            continue
        waiting: dict[str, deque[int]] = defaultdict(deque)
        for index in places:
            waiting[_key(test[index].text)].append(index)
        for number, line in enumerate(lines, part.lines[0] if part.lines else 1):
            cells = line.split("\t")
            if len(cells) <= part.column:
                raise RestyleError(f"{part.location}, line {number}: expected {part.column + 1} columns.")
            if not waiting[_key(cells[0])]:
                raise RestyleError(f"{part.location}, line {number}: its source is not a test sentence.")
            found[waiting[_key(cells[0])].popleft()] = cells[part.column]
    if len(found) != len(test):
        names = ", ".join(str(part.location) for part in parts)
        raise RestyleError(f"{names}: only {len(found)} of the {len(test)} test sentences are covered.")
    return [squeeze(found[index]) for index in range(len(test))]


def reference_sets(parts: Sequence[Rewrites], test: Corpus) -> list[list[str]]:
    """One list of rewrites for each `number` that the parts have."""
    numbers = sorted({part.number for part in parts})
    return [align([part for part in parts if part.number == number], test) for number in numbers]
