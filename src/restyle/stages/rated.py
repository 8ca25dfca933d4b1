"""Scoring each output that people rated, with every metric that applies to one sentence."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from restyle.data.corpus import Dataset
from restyle.data.ratings import QUESTIONS, Rated, read_ratings
from restyle.data.registry import Ratings
from restyle.metrics.declaration import Array
from restyle.metrics.scorer import Scorer, of_each_sentence
from restyle.metrics.success.heads import predictions
from restyle.metrics.success.models import is_sentiment
from restyle.metrics.success.stored import Stored
from restyle.stages.human_rewrites import Sets
from restyle.storage.files import write_rows
from restyle.text.tokens import in_tokens

Texts = tuple[list[str], list[str], list[str]]


def rated_texts(ratings: Ratings, dataset: Dataset) -> tuple[list[Rated], Texts]:
    """The ratings, and the output, source and wanted style of each."""
    rated = read_ratings(ratings, dataset)
    outputs = [in_tokens(each.output) for each in rated]
    return rated, (outputs, [each.source for each in rated], [each.to for each in rated])


@dataclass(frozen=True)
class _ShippedPredictor:
    """It answers from stored features."""

    features: Stored

    def predict(self, outputs: Sequence[str], sources: Sequence[str], to: Sequence[str]) -> dict[str, Array]:
        return predictions(self.features.predict(outputs, sources, to))


def score_rated(
    ratings: Ratings, dataset: Dataset, judges: Mapping[str, Any], all_references: Sets, path: Path
) -> None:
    """Write a row for each rating.

    The heads of `success` are fitted to ratings of sentiment. So such rows get its features, from which a
    fit that has not seen them can predict, and any others are scored as a user's outputs are.
    """
    rated, (outputs, sources, to) = rated_texts(ratings, dataset)
    references, all_references = (
        [[lines[each.sentence] for each in rated] for lines in sets]
        for sets in ((dataset.references(), all_references) if ratings.part else ((), ()))
    )
    judges = dict(judges)
    features = judges.pop("success", None)
    if features and not is_sentiment(to):
        judges["success"] = _ShippedPredictor(features)
    columns: dict[str, Any] = {
        "sentence": [each.sentence for each in rated],
        "systems": ["|".join(each.systems) for each in rated],
        **{question: [each.answers[question] for each in rated] for question in QUESTIONS},
    }
    scores = of_each_sentence(Scorer(judges).read(outputs, sources, references, to, all_references))
    columns |= {f"metric:{name}": values for name, values in scores.items()}
    if features and is_sentiment(to):
        columns |= features.predict(outputs, sources, to)
    write_rows(path, list(columns), zip(*columns.values(), strict=True), sep=",")
