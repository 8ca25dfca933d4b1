"""Human ratings of transferred sentences: Li et al.'s and TextDetox's. No worker's id is read."""

import csv
import io
from collections import defaultdict
from typing import NamedTuple

from restyle.data.corpus import Corpus, Dataset
from restyle.data.readers import numbered_lines, read_text
from restyle.data.registry import Part, Ratings
from restyle.errors import RestyleError
from restyle.text.tokens import in_tokens
from restyle.text.treebank import identity

# Li et al. count an output as a success if all three of its ratings, from 1 to 5, are at least this.
GOOD = 4
# Our name for each question, and theirs.
QUESTIONS = {"style": "sentiment", "content": "topic", "grammar": "grammaticality"}
# Each of these cells has an item for each system, between tabs.
_LISTS = ("Input.origs", "Input.mods", "Answer.responses")
# TextDetox's columns of ratings, which run from 0 to 1.
_TEXTDETOX = {"style": "toxic_pairwise_score", "content": "content_score", "grammar": "fluency_score"}

# For each source and output, the systems that have that pair.
Writers = dict[tuple[str, str], dict[str, None]]


class Rated(NamedTuple):
    sentence: int
    """The number of its source, which for a test sentence is its place in the test set."""
    source: str
    output: str
    to: str
    systems: tuple[str, ...]
    """Li et al.'s files do not say whose output was rated, so these are all that wrote this very one."""
    answers: dict[str, float]
    """From 1 to 5."""


def read_ratings(ratings: Ratings, dataset: Dataset) -> list[Rated]:
    if ratings.part:
        found = _of_test_sentences(ratings.part, _writers(ratings), dataset.split("test"))
    else:
        found = _of_each_system(ratings, to=dataset.styles[1])
    return [each for each in found if each.sentence % 2 or not ratings.second_half]


def _of_each_system(ratings: Ratings, to: str) -> list[Rated]:
    numbers: dict[str, int] = {}
    found = []
    for system, parts in ratings.systems.items():
        for part in parts:
            rows = csv.DictReader(io.StringIO(read_text(part), newline=""), delimiter="\t")
            for row in rows:
                try:
                    source, output = row["toxic_sentence"].strip(), row["neutral_sentence"]
                    answers = {question: 1 + 4 * float(row[name]) for question, name in _TEXTDETOX.items()}
                except (KeyError, ValueError, TypeError, AttributeError) as error:
                    raise RestyleError(
                        f"{part.location}, line {rows.line_num}: expected a source, an output and three "
                        f"ratings ({error})."
                    ) from error
                number = numbers.setdefault(source, len(numbers))
                found.append(Rated(number, in_tokens(source), output, to, (system,), answers))
    return found


def _of_test_sentences(part: Part, writers: Writers, test: Corpus) -> list[Rated]:
    places, found = {identity(sentence.text): place for place, sentence in enumerate(test)}, []
    rows = csv.DictReader(io.StringIO(read_text(part), newline=""))
    for row in rows:
        where = f"{part.location}, line {rows.line_num}"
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
            place = places[identity(source)]
            found.append(Rated(place, test[place].text, output, to, tuple(systems), given))
    return found


def _answers(response: str) -> dict[str, float]:
    """From a text such as `grammaticality=4 sentiment=4 topic=3`."""
    given = dict(answer.split("=") for answer in response.split())
    return {question: int(given[name]) for question, name in QUESTIONS.items()}


def _writers(ratings: Ratings) -> Writers:
    writers: Writers = defaultdict(dict)
    for system, parts in ratings.systems.items():
        for part in parts:
            for _, line in numbered_lines(part):
                source, output, *_ = [*line.split("\t"), ""]
                writers[identity(source), identity(output)][system] = None
    return writers
