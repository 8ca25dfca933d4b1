"""The paired bootstrap: by how much one system beats the best of some others, with a 95% interval."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from restyle.metrics import metric
from restyle.metrics.declaration import Array
from restyle.metrics.means import columns_of, from_means

SAMPLES = 2000

Columns = Mapping[str, Array]


@dataclass(frozen=True)
class System:
    sentences: str
    """Names the test sentences. Systems with the same name get the same samples of them."""
    seeds: Sequence[Columns]
    """For each seed, the columns of `sentences.csv`. All systems have the same seeds, in one order."""


@lru_cache(maxsize=4)
def _weights(name: str, count: int) -> Array:
    """Each item's share of each sample: (1 + SAMPLES, count). The first row is the data as they are."""
    random = np.random.default_rng(zlib.crc32(name.encode()))
    return np.vstack([np.ones(count), random.multinomial(count, np.full(count, 1 / count), SAMPLES)]) / count


def scores(name: str, system: System) -> Array:
    """The metric's mean over seeds: first of the data, then of each sample of sentences and seeds."""
    columns = columns_of(name, system.seeds[0])
    sentences = _weights(system.sentences, len(system.seeds[0][columns[0]]))
    each = [
        from_means(name, {column: sentences @ seed[column] for column in columns}) for seed in system.seeds
    ]
    return (np.column_stack(each) * _weights("seeds", len(each))).sum(1)


def p_value(first: Array, second: Array) -> float:
    """The paired test that sacrebleu makes, on two results of `scores`.

    sacrebleu counts only the samples that exceed the real difference, and so finds that identical systems
    differ. Here those that reach it count too.
    """
    real, *sampled = np.abs(first - second)
    return float(1 + np.sum(sampled - np.mean(sampled) >= real)) / (1 + len(sampled))


def margins(name: str, figures: Array) -> Array:
    """How much better the first row of (systems, ...) is than each other row."""
    differences = figures[0] - figures[1:]
    return -differences if metric(name).better == "lower" else differences


def compare(name: str, systems: Sequence[System]) -> tuple[int, float, float, float]:
    """The place of the first system's best rival, its margin over that one, and the interval's ends.

    Each sample has its own best rival.
    """
    found = margins(name, np.stack([scores(name, system) for system in systems]))
    least = found.min(0)
    low, high = np.percentile(least[1:], [2.5, 97.5])
    return 1 + int(found[:, 0].argmin()), float(least[0]), float(low), float(high)
