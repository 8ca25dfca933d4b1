"""By how much one system beats others, with an interval that covers the test sentences and the seeds.

The test sentences' share comes from a paired bootstrap. The seeds' share comes from Student's t, because
resampling a handful of seeds gives intervals that are far too narrow.
"""

import zlib
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from restyle.metrics import metric
from restyle.metrics.declaration import Array
from restyle.metrics.scorer import columns_of, from_means

# The bootstrap's samples, and the blocks in which they are multiplied out.
SAMPLES, BLOCKS = 2000, 40
# The chance that is left beyond each end of a 95% interval.
TAIL = 0.025

Columns = Mapping[str, Array]


@dataclass(frozen=True, eq=False)
class System:
    sentences: str
    """A name for the test sentences. Systems with the same name get the same samples of them."""
    seeds: Sequence[Columns]
    """For each seed, the columns of `sentences.csv`."""

    def has(self, name: str) -> bool:
        """Tell whether every seed was scored by this metric."""
        return all(any(len(seed[column]) for column in columns_of(name, seed)) for seed in self.seeds)


class Margin(NamedTuple):
    """A system's lead over its best rival."""

    rival: int
    """The rival's place among the systems."""
    lead: float
    low: float
    high: float
    """The ends of the 95% interval. They are infinite if nothing is known of the variation between seeds."""

    @property
    def verdict(self) -> Literal["holds", "reversed", "cannot be told"]:
        """Judge the claim that the system beats all its rivals."""
        return "holds" if self.low > 0 else "reversed" if self.high < 0 else "cannot be told"


@lru_cache(maxsize=4)
def _counts(name: str, count: int) -> NDArray[np.uint8]:
    """Draw how often each sample has each item, as (1 + SAMPLES, count). The first row is the real data."""
    random, chances = np.random.default_rng(zlib.crc32(name.encode())), np.full(count, 1 / count)
    counts = np.ones((1 + SAMPLES, count), dtype=np.uint8)
    for row in counts[1:]:
        row[:] = random.multinomial(count, chances)
    return counts


def _means(name: str, table: Array) -> Array:
    """Average (items, columns) over each sample, to (1 + SAMPLES, columns). Blocks keep the memory small."""
    blocks = np.array_split(_counts(name, len(table)), BLOCKS)
    return np.vstack([block @ table for block in blocks]) / len(table)


@lru_cache(maxsize=256)
def _scores_by_seed(name: str, system: System) -> Array:
    """Score each seed on the real data and then on each sample of sentences, as (1 + SAMPLES, seeds)."""
    columns, each = columns_of(name, system.seeds[0]), []
    for seed in system.seeds:
        means = _means(system.sentences, np.column_stack([seed[column] for column in columns]).astype(float))
        each.append(from_means(name, dict(zip(columns, means.T, strict=True))))
    return np.column_stack(each)


def scores(name: str, system: System) -> Array:
    """Average a metric over the seeds, first on the real data and then on each sample of sentences."""
    return _scores_by_seed(name, system).mean(1)


def interval(name: str, system: System) -> tuple[float, float]:
    """Compute the 95% interval of a system's own score. With one seed it covers only the test sentences."""
    own = scores(name, system)
    if len(system.seeds) == 1:
        low, high = np.percentile(own[1:], [100 * TAIL, 100 - 100 * TAIL])
    else:
        reach = _half_width(name, own[1:], _variance_weights([system], []))(TAIL)
        low, high = own[0] - reach, own[0] + reach
    return float(low), float(high)


def p_value(name: str, pair: Sequence[System], others: Sequence[System] = ()) -> float:
    """Test whether two systems differ. With seeds, p is below 0.05 just when `compare` is decisive.

    Where nothing is known of the seeds, it is sacrebleu's paired bootstrap test. sacrebleu counts only the
    samples that exceed the real difference, and so finds that identical systems differ. Here those that
    reach it count too.
    """
    differences, least = scores(name, pair[0]) - scores(name, pair[1]), 1 / (1 + SAMPLES)
    real, *sampled = np.abs(differences)
    if not (weights := _variance_weights(pair, _lenders(name, [*pair, *others]))):
        return float(1 + np.sum(sampled - np.mean(sampled) >= real)) / (1 + SAMPLES)
    if np.isclose(real, 0):
        return 1.0
    from scipy.optimize import brentq

    reach = _half_width(name, differences[1:], weights)
    return least if reach(least / 2) <= real else float(brentq(lambda p: reach(p / 2) - real, least, 1))


def margins(name: str, figures: Array) -> Array:
    """Compute by how much the first row of (systems, ...) is better than each other row."""
    differences = figures[0] - figures[1:]
    return -differences if metric(name).better == "lower" else differences


def compare(name: str, systems: Sequence[System], others: Sequence[System] = ()) -> Margin:
    """Measure the first system's lead over the best of the rest.

    A system with one seed borrows the pooled variance between the seeds of the rest and of `others`, which
    are further systems on the same target. The lead holds only if it holds over every rival. Any one rival
    can reverse it, so the upper end is corrected for their number (Bonferroni).
    """
    lenders, found = _lenders(name, [*systems, *others]), []
    leads = margins(name, np.stack([scores(name, system) for system in systems]))
    for place, row in enumerate(leads, 1):
        lead, below, above = row[0], np.inf, np.inf
        if weights := _variance_weights([systems[0], systems[place]], lenders):
            reach = _half_width(name, row[1:], weights)
            below, above = reach(TAIL), reach(TAIL / len(leads))
        found.append(Margin(place, float(lead), float(lead - below), float(lead + above)))
    low, high = min(each.low for each in found), min(each.high for each in found)
    named = min(found, key=lambda each: each.high if high < 0 else each.lead)
    return named._replace(low=low, high=high)


def _lenders(name: str, systems: Sequence[System]) -> list[System]:
    return [each for each in dict.fromkeys(systems) if len(each.seeds) > 1 and each.has(name)]


def _half_width(name: str, sampled: Array, weights: Mapping[System, float]) -> Callable[[float], float]:
    """Make the function from the chance left beyond an interval's end to that end's distance.

    `sampled` has the estimate on each sample of sentences, and `weights` has the systems that it is made of.
    """
    # It takes a second to import, and `restyle compare` needs it only for seeds.
    from scipy import stats

    between_seeds, counted_twice, freedom = _seed_variance(name, weights)
    sentences = np.var(sampled)

    def reach(tail: float) -> float:
        student, normal = stats.t.ppf(1 - tail, freedom), stats.norm.ppf(1 - tail)
        # Each variance has its own quantile, since only the first is estimated from few values.
        both = student**2 * between_seeds + normal**2 * max(sentences - counted_twice, 0)
        # Seeds that agree by chance must not make the interval narrower than the sentences alone do.
        return float(np.sqrt(np.maximum(both, normal**2 * sentences)))

    return reach


def _variance_weights(pair: Sequence[System], lenders: Sequence[System]) -> dict[System, float]:
    """Weigh what each system's variance between seeds adds to that of the pair's difference.

    The result is empty if one of the pair has a single seed and nobody to borrow from.
    """
    weights: dict[System, float] = defaultdict(float)
    for system in pair:
        pool = [each for each in lenders if each.sentences == system.sentences]
        pool = [system] if len(system.seeds) > 1 else pool
        if not pool:
            return {}
        freedom = sum(len(each.seeds) - 1 for each in pool)
        for each in pool:
            weights[each] += (len(each.seeds) - 1) / freedom / len(system.seeds)
    return weights


def _seed_variance(name: str, weights: Mapping[System, float]) -> tuple[float, float, float]:
    """Estimate the variance between seeds, the part that the bootstrap also sees, and the degrees of freedom.

    Seeds differ partly by their luck with single sentences, and resampling the sentences measures that too.
    The degrees of freedom are Satterthwaite's for equal variances. Estimates would rest on too few seeds.
    """
    variance = counted_twice = 0.0
    for system, weight in weights.items():
        by_seed = _scores_by_seed(name, system)
        variance += weight * by_seed[0].var(ddof=1)
        counted_twice += weight * (by_seed[1:] - by_seed[1:].mean(0)).var(1, ddof=1).mean()
    spread = sum(weight**2 / (len(system.seeds) - 1) for system, weight in weights.items())
    return variance, counted_twice, sum(weights.values()) ** 2 / spread
