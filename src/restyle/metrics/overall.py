"""The RLS paper's overall score."""

from collections.abc import Mapping

import numpy as np

from restyle.metrics.declaration import Array, Metric


def _half_the_harmonic_mean(scores: Mapping[str, Array]) -> Array:
    content, strength = scores["content"], scores["strength"]
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(content > 0, content * strength / (content + strength), 0)


METRIC = Metric(
    "Overall",
    "Content × strength / (content + strength).",
    made_of=("content", "strength"),
    from_means=_half_the_harmonic_mean,
    needs=("content", "strength"),
    range=(0, 0.5),
    decimals=3,
)
