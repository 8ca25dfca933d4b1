"""Fitting the heads to people's ratings, and predicting ratings that a fit has not seen."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.preprocessing import StandardScaler, add_dummy_feature

from restyle.data.ratings import GOOD
from restyle.metrics.declaration import Array
from restyle.metrics.success.heads import Columns, Head, Heads, logarithms

Mask = NDArray[np.bool_]

FEATURES = {
    "style": ("sentiment", "polarity", "source_polarity", "copied", "cosine"),
    "content": ("cosine_without_sentiment", "overlap", "probability_lost", "copied", "log_length"),
    "grammar": (
        *("lift", "source_lift", "shortfall", "source_shortfall"),
        *("probability_lost", "log_length", "repetition"),
    ),
}
MEANING = ("follows_from_source", "implies_source")
# An output with at most this rating for style still has its source's sentiment.
SAME_SENTIMENT = 2
FOLDS = 5
# Penalties on the squared weights of standardised features.
LINEAR_PENALTY, LOGISTIC_PENALTY = 10, 3
DIGITS = 5


def successes(rated: Columns) -> Mask:
    """Where a person found the style, the content and the grammar all good."""
    return np.min([rated[question] for question in FEATURES], axis=0) >= GOOD


def fit(rated: Columns) -> Heads:
    """`rated` has a column for each feature, and for each question one of ratings from 1 to 5."""
    rated = _rows(rated, rated["written"] > 0)
    questions = {f"p_{question}": _head(rated, question, names) for question, names in FEATURES.items()}
    logs = logarithms({name: 100 * head(rated) for name, head in questions.items()})
    intercept, weights = logistic(np.column_stack(list(logs.values())), successes(rated))
    return Heads(questions, _rounded(intercept, list(logs), weights))


def fit_meaning(rated: Columns) -> Head:
    """From the outputs that kept their source's sentiment, since any other rightly contradicts it."""
    return _head(
        _rows(rated, (rated["written"] > 0) & (rated["style"] <= SAME_SENTIMENT)), "content", MEANING
    )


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


def _head(rated: Columns, question: str, names: Sequence[str]) -> Head:
    """The whole scale tells more than whether a rating is good. So it is fitted, and then calibrated."""
    table = np.column_stack([rated[name] for name in names])
    scaler = StandardScaler().fit(table)
    weights = Ridge(LINEAR_PENALTY).fit(scaler.transform(table), rated[question]).coef_ / scaler.scale_
    intercept, [slope] = logistic((table @ weights)[:, None], rated[question] >= GOOD)
    return _rounded(intercept, names, slope * weights)


def logistic(table: Array, outcomes: Mask) -> tuple[float, Array]:
    """The intercept and the weights of a logistic regression. The penalty covers the intercept too."""
    scaler = StandardScaler().fit(table)
    model = LogisticRegression(
        C=1 / LOGISTIC_PENALTY, fit_intercept=False, solver="newton-cholesky", tol=1e-9
    )
    # The solver insists on both outcomes. A row of zeros with each moves no weight.
    rows = np.pad(add_dummy_feature(scaler.transform(table)), ((0, 2), (0, 0)))
    [weights] = model.fit(rows, [*outcomes, False, True]).coef_
    slopes = weights[1:] / scaler.scale_
    return float(weights[0] - slopes @ scaler.mean_), slopes


def _rounded(intercept: float, names: Sequence[str], weights: Array) -> Head:
    return Head(round(intercept, DIGITS), dict(zip(names, weights.round(DIGITS).tolist(), strict=True)))
