"""Li et al.'s human ratings of transferred sentences. The workers' ids in the files are not read."""

import csv
import io
from collections import defaultdict
from typing import NamedTuple

from restyle.data.corpus import Corpus
from restyle.data.readers import numbered_lines, read_text
from restyle.data.registry import Ratings
from restyle.errors import RestyleError
from restyle.text.treebank import identity

# That paper counts an output as a success if all three of its ratings, from 1 to 5, are at least this.
GOOD = 4
# Our name for each question, and the files'.
QUESTIONS = {"style": "sentiment", "content": "topic", "grammar": "grammaticality"}
# Each of these cells has an item for each system, between tabs.
_LISTS = ("Input.origs", "Input.mods", "Answer.responses")


class Rated(NamedTuple):
    sentence: int
    """The place of its source in the test set."""
    output: str
    to: str
    systems: tuple[str, ...]
    """All that wrote this very output. The files do not say whose was rated."""
    answers: dict[str, int]


def read_ratings(ratings: Ratings, test: Corpus) -> list[Rated]:
    places = {identity(sentence.text): place for place, sentence in enumerate(test)}
    writers, found = _writers(ratings), []
    rows = csv.DictReader(io.StringIO(read_text(ratings.part), newline=""))
    for row in rows:
        where = f"{ratings.part.location}, line {rows.line_num}"
        try:
            items = list(zip(*(row[name].split("\t") for name in _LISTS), strict=True))
            answers = [_answers(response) for _, _, response in items]
            to = row["Input.target"]
        except (KeyError, ValueError, AttributeError) as error:
            raise RestyleError(
                f"{where}: expected equally many sources, outputs and ratings ({error})."
            ) from error
        for (source, output, _), given in zip(items, answers, strict=True):
            if identity(source) not in places:
                raise RestyleError(f"{where}: its source is not a test sentence.")
            if not (systems := writers[identity(source), identity(output)]):
                raise RestyleError(f"{where}: no rated system wrote '{output}'.")
            found.append(Rated(places[identity(source)], output, to, tuple(systems), given))
    return found


def _answers(response: str) -> dict[str, int]:
    """From a text such as `grammaticality=4 sentiment=4 topic=3`."""
    given = dict(answer.split("=") for answer in response.split())
    return {question: int(given[name]) for question, name in QUESTIONS.items()}


def _writers(ratings: Ratings) -> dict[tuple[str, str], dict[str, None]]:
    """For each source and output, the systems that have that pair."""
    writers: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for system, parts in ratings.systems.items():
        for part in parts:
            for _, line in numbered_lines(part):
                source, output, *_ = [*line.split("\t"), ""]
                writers[identity(source), identity(output)][system] = None
    return writers
