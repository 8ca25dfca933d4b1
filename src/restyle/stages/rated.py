"""Scoring each output that people rated, with every metric that applies to one sentence."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from restyle.data.corpus import Dataset
from restyle.data.ratings import QUESTIONS, Rated, read_ratings
from restyle.data.registry import Ratings
from restyle.metrics.scorer import Scorer, of_each_sentence
from restyle.stages.human_rewrites import Sets
from restyle.storage.files import write_rows
from restyle.text.tokens import in_tokens

Texts = tuple[list[str], list[str], list[str]]


def rated_texts(ratings: Ratings, dataset: Dataset) -> tuple[list[Rated], Texts]:
    """The ratings, and the output, source and wanted style of each."""
    test = dataset.split("test")
    rated = read_ratings(ratings, test)
    outputs = [in_tokens(each.output) for each in rated]
    return rated, (outputs, [test[each.sentence].text for each in rated], [each.to for each in rated])


def score_rated(
    ratings: Ratings, dataset: Dataset, judges: Mapping[str, Any], all_references: Sets, path: Path
) -> None:
    """Write a row for each rating. The features of `success` are there if that is among the judges."""
    rated, (outputs, sources, to) = rated_texts(ratings, dataset)
    references, all_references = (
        [[lines[each.sentence] for each in rated] for lines in sets]
        for sets in (dataset.references(), all_references)
    )
    scorer = Scorer({kind: judge for kind, judge in judges.items() if kind != "success"})
    columns: dict[str, Any] = {
        "sentence": [each.sentence for each in rated],
        "systems": ["|".join(each.systems) for each in rated],
        **{question: [each.answers[question] for each in rated] for question in QUESTIONS},
    }
    scores = of_each_sentence(scorer.read(outputs, sources, references, to, all_references))
    columns |= {f"metric:{name}": values for name, values in scores.items()}
    if "success" in judges:
        columns |= judges["success"].predict(outputs, sources, to)
    write_rows(path, list(columns), zip(*columns.values(), strict=True), sep=",")
