"""The paired bootstrap: by how much one system beats the best of some others, with a 95% interval."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from restyle.results import BLEU_COUNTS

SAMPLES = 2000
LOWER_IS_BETTER = ("perplexity",)

Array = NDArray[np.float64]
Columns = Mapping[str, Array]


@dataclass(frozen=True)
class System:
    sentences: str
    """Names the test sentences. Systems with the same name get the same samples of them."""
    seeds: Sequence[Columns]
    """For each seed, the columns of `sentences.csv`. All systems have the same seeds, in one order."""


def columns_of(metric: str) -> list[str]:
    if metric in ("hbleu", "self_bleu"):
        return [f"{metric}_{count}" for count in BLEU_COUNTS]
    return ["content", "strength"] if metric == "overall" else [metric]


def from_means(metric: str, means: Array) -> Array:
    """The metric of each sample, from the means (samples, columns) of its `columns_of`."""
    with np.errstate(divide="ignore", invalid="ignore"):
        if metric in ("hbleu", "self_bleu"):
            brevity = np.minimum(1 - means[:, 1] / means[:, 0], 0)
            return np.nan_to_num(100 * np.exp(brevity + np.log(means[:, 2:6] / means[:, 6:]).mean(1)))
        if metric == "overall":
            return np.where(means[:, 0] > 0, means.prod(1) / means.sum(1), 0)
    return means[:, 0]


def _weights(name: str, count: int) -> Array:
    """Each item's share of each sample: (1 + SAMPLES, count). The first row is the data as they are."""
    random = np.random.default_rng(zlib.crc32(name.encode()))
    return np.vstack([np.ones(count), random.multinomial(count, np.full(count, 1 / count), SAMPLES)]) / count


def scores(metric: str, system: System) -> Array:
    """The mean over seeds: first of the data, then of each sample of sentences and seeds."""
    tables = [np.column_stack([seed[name] for name in columns_of(metric)]) for seed in system.seeds]
    sentences = _weights(system.sentences, len(tables[0]))
    each = np.column_stack([from_means(metric, sentences @ table) for table in tables])
    return (each * _weights("seeds", len(tables))).sum(1)


def margins(metric: str, figures: Array) -> Array:
    """How much better the first row of (systems, ...) is than each other row."""
    return (figures[0] - figures[1:]) * (-1 if metric in LOWER_IS_BETTER else 1)


def compare(metric: str, systems: Sequence[System]) -> tuple[int, float, float, float]:
    """The place of the first system's best rival, its margin over that one, and the interval's ends.

    Each sample has its own best rival.
    """
    found = margins(metric, np.stack([scores(metric, system) for system in systems]))
    least = found.min(0)
    low, high = np.percentile(least[1:], [2.5, 97.5])
    return 1 + int(found[:, 0].argmin()), float(least[0]), float(low), float(high)
