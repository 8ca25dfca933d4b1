"""Aligning references and other people's outputs with the test set."""

from collections import defaultdict, deque
from collections.abc import Sequence

from restyle.config.registry import Rewrites
from restyle.data.corpus import Corpus
from restyle.data.readers import numbered_lines
from restyle.data.text import squeeze
from restyle.errors import RestyleError
from restyle.files import last_filled


def _key(source: str) -> str:
    # Released files differ from the test set in spacing, and in the direction of some quotes.
    return "".join(source.replace("``", "''").split())


def align(parts: Sequence[Rewrites], test: Corpus) -> list[str]:
    """One rewrite for each test sentence, as the files have it."""
    found: dict[int, str] = {}
    for part in parts:
        places = [index for index, sentence in enumerate(test) if part.style in (None, sentence.style)]
        lines = [line for _, line in numbered_lines(part)]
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
