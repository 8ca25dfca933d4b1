"""The declarations of `success`, of its three parts, and of `similarity`."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from restyle.metrics.declaration import Metric, Scored
from restyle.metrics.judged import probabilities
from restyle.metrics.success.heads import shipped
from restyle.metrics.success.models import is_sentiment

UNCALIBRATED = (
    "For a style other than sentiment, success is uncalibrated, since the style judge's own probability "
    "stands for `p_style`, the chance that a person finds the style right."
)


def _predicted(name: str, scored: Scored) -> Sequence[float]:
    def predict() -> Sequence[float]:
        columns = scored.judges["success"].predict(scored.outputs, scored.sources, scored.to)
        for other, values in columns.items():
            scored.remember(other, values.tolist)
        return columns[name].tolist()

    return scored.remember(name, predict)


def _style(scored: Scored) -> Sequence[float]:
    if is_sentiment(scored.to):
        return _predicted("p_style", scored)
    return [100 * each for each in probabilities(scored, "style", scored.to)]


def _success(scored: Scored) -> Sequence[float]:
    answers = {name: np.array(_predicted(name, scored)) for name in ("p_content", "p_grammar")}
    return shipped().accepted(answers | {"p_style": np.array(_style(scored))}).tolist()


def _calibration(scored: Scored) -> Mapping[str, str]:
    return {} if is_sentiment(scored.to) else {"success-style": "uncalibrated"}


def _chance(what: str) -> str:
    return (
        f"A model's prediction of the percent of outputs that a person would rate 4 or 5 out of 5 for {what}."
    )


SIMILARITY = Metric(
    "Similarity",
    "The mean cosine of an output and its input, as a pretrained sentence encoder embeds them.",
    of_sentences=partial(_predicted, "similarity"),
    needs=("success",),
    range=(0, 1),
    decimals=3,
)
STYLE = Metric("P(style)", _chance("the wanted style"), of_sentences=_style, needs=("success",))
CONTENT = Metric(
    "P(content)", _chance("content"), of_sentences=partial(_predicted, "p_content"), needs=("success",)
)
GRAMMAR = Metric(
    "P(grammar)", _chance("grammar"), of_sentences=partial(_predicted, "p_grammar"), needs=("success",)
)
SUCCESS = Metric(
    "Success",
    _chance("style, content and grammar alike"),
    of_sentences=_success,
    needs=("success",),
    signature=_calibration,
    note="Success is a model's prediction of the percent of outputs that a person would accept, and no human "
    f"rating. It was fitted on English reviews, and needs the extra `pretrained`. {UNCALIBRATED}",
)
