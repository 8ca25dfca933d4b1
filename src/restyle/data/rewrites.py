"""Aligning references and other people's outputs with the test set."""

from collections import defaultdict, deque
from collections.abc import Sequence

from restyle.config.registry import Part, Rewrites
from restyle.data.corpus import Corpus
from restyle.data.own import records
from restyle.data.readers import numbered_lines
from restyle.data.text import squeeze
from restyle.errors import RestyleError
from restyle.files import last_filled


def _key(source: str) -> str:
    # Released files differ from the test set in spacing, and in the direction of some quotes.
    return "".join(source.replace("``", "''").split())


def _of_test_sentences(lines: list[str], part: Rewrites, test: Part) -> list[str]:
    """Without those beside an empty line or an ignored row, which is no test sentence."""
    found = records(test)
    if not last_filled([record.text for record in found]) <= len(lines) or last_filled(lines) > len(found):
        raise RestyleError(f"{part.location} has {len(lines)} lines, but {test.location} has {len(found)}.")
    return [line for line, (_, style, text) in zip(lines, found, strict=False) if style and text.strip()]


def align(parts: Sequence[Rewrites], test: Corpus) -> list[str]:
    """One rewrite for each test sentence, as the files have it."""
    found: dict[int, str] = {}
    for part in parts:
        places = [index for index, sentence in enumerate(test) if part.style in (None, sentence.style)]
        lines = [line for _, line in numbered_lines(part)]
        if part.beside:
            lines = _of_test_sentences(lines, part, part.beside)
        lines = lines[: max(len(places), last_filled(lines))]
        if len(lines) != len(places):
            raise RestyleError(f"{part.location} has {len(lines)} lines for {len(places)} test sentences.")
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
