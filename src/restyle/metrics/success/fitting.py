"""Fitting the heads to people's ratings, and predicting ratings that a fit has not seen."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from restyle.data.ratings import GOOD
from restyle.metrics.declaration import Array
from restyle.metrics.success.heads import Columns, Head, Heads, logarithms

Mask = NDArray[np.bool_]

# Only the style's head knows of sentiment, so that the other two serve any style.
FEATURES = {
    "style": ("sentiment", "polarity", "source_polarity", "copied", "cosine"),
    "content": ("cosine_without_sentiment", "overlap", "probability_lost", "copied", "log_length"),
    "grammar": (
        *("lift", "source_lift", "shortfall", "source_shortfall"),
        *("probability_lost", "log_length", "repetition"),
    ),
}
FOLDS = 5
# Penalties on the squared weights of standardised features.
LINEAR_PENALTY, LOGISTIC_PENALTY = 10, 3
NEWTON_STEPS = 12
DIGITS = 5


def successes(rated: Columns) -> Mask:
    """Where a person found the style, the content and the grammar all good."""
    return np.min([rated[question] for question in FEATURES], axis=0) >= GOOD


def fit(rated: Columns) -> Heads:
    """`rated` has a column for each feature, and for each question one of ratings from 1 to 5."""
    rated = _rows(rated, rated["written"] > 0)
    questions = {f"p_{question}": _head(rated, question) for question in FEATURES}
    logs = logarithms({name: 100 * head(rated) for name, head in questions.items()})
    intercept, weights = logistic(np.column_stack(list(logs.values())), successes(rated))
    return Heads(questions, _rounded(intercept, list(logs), weights))


def predict(heads: Heads, features: Columns) -> dict[str, Array]:
    answers = heads.answers(features)
    return answers | {"success": heads.accepted(answers)}


def held_out(rated: Columns, unseen: Mask | None = None) -> dict[str, Array]:
    """Predictions for every row, by a fit that saw no output for its `sentence`, and no `unseen` row."""
    folds = np.unique(rated["sentence"], return_inverse=True)[1] % FOLDS
    allowed = np.ones(len(folds), dtype=bool) if unseen is None else ~unseen
    found: dict[str, Array] = {}
    for fold in range(FOLDS):
        heads = fit(_rows(rated, allowed & (folds != fold)))
        for name, values in predict(heads, _rows(rated, folds == fold)).items():
            found.setdefault(name, np.zeros(len(folds)))[folds == fold] = values
    return found


def _rows(columns: Columns, chosen: Mask) -> dict[str, Array]:
    return {name: values[chosen] for name, values in columns.items()}


def _head(rated: Columns, question: str) -> Head:
    """The whole scale tells more than whether a rating is good. So it is fitted, and then calibrated."""
    table = np.column_stack([rated[name] for name in FEATURES[question]])
    standard, _, spread = _standardised(table)
    penalty = LINEAR_PENALTY * np.eye(table.shape[1])
    weights = np.linalg.solve(standard.T @ standard + penalty, standard.T @ rated[question]) / spread
    intercept, [slope] = logistic((table @ weights)[:, None], rated[question] >= GOOD)
    return _rounded(intercept, FEATURES[question], slope * weights)


def logistic(table: Array, outcomes: Mask) -> tuple[float, Array]:
    """The intercept and the weights of a penalised logistic regression, by Newton's method."""
    standard, mean, spread = _standardised(table)
    design = np.column_stack([np.ones(len(table)), standard])
    weights = np.zeros(design.shape[1])
    for _ in range(NEWTON_STEPS):
        chances = (1 + np.tanh(design @ weights / 2)) / 2
        gradient = design.T @ (chances - outcomes) + LOGISTIC_PENALTY * weights
        curvature = (design.T * chances * (1 - chances)) @ design + LOGISTIC_PENALTY * np.eye(len(weights))
        weights -= np.linalg.solve(curvature, gradient)
    slopes = weights[1:] / spread
    return float(weights[0] - slopes @ mean), slopes


def _standardised(table: Array) -> tuple[Array, Array, Array]:
    mean, spread = table.mean(0), np.maximum(table.std(0), 1e-9)
    return (table - mean) / spread, mean, spread


def _rounded(intercept: float, names: Sequence[str], weights: Array) -> Head:
    return Head(round(intercept, DIGITS), dict(zip(names, weights.round(DIGITS).tolist(), strict=True)))
