"""Rank correlations and AUCs, with intervals from a bootstrap of source sentences."""

import numpy as np
from scipy.stats import mannwhitneyu, rankdata

from restyle.metrics.declaration import Array

SAMPLES = 1000
MEASURES = ("spearman", "auc", "by_system")


def _spearman(scores: Array, ratings: Array) -> Array:
    """Of each column of one with each of the other. It is NaN where a column is constant."""
    ours, theirs = (rankdata(table, axis=0) - (len(table) + 1) / 2 for table in (scores, ratings))
    with np.errstate(invalid="ignore"):
        return ours.T @ theirs / np.outer(np.linalg.norm(ours, axis=0), np.linalg.norm(theirs, axis=0))


def measures(scores: Array, ratings: Array, good: Array, shares: Array) -> Array:
    """Spearman's correlation, the AUC, and the correlation of the systems' means: (3, metrics, questions).

    `scores` is (outputs, metrics). `ratings` is (outputs, questions), and so is `good`, which is 0 or 1.
    `shares` is (outputs, systems), and says how far each output counts for each system.
    """
    # scikit-learn's AUC takes one metric at a time, which is too slow for a bootstrap.
    aucs = [
        mannwhitneyu(scores[each], scores[~each], method="asymptotic").statistic
        / (each.sum() * (~each).sum())
        for each in good.astype(bool).T
    ]
    weights = shares.T / shares.sum(0)[:, None]
    # Rounding keeps equal means tied.
    means = ((weights @ table).round(9) for table in (scores, ratings))
    return np.stack([_spearman(scores, ratings), np.column_stack(aucs), _spearman(*means)])


def with_intervals(sentences: Array, *tables: Array) -> Array:
    """`measures` of the tables, and the ends of their 95% intervals: (3, 3, metrics, questions).

    The outputs for one source are alike, and may have had one rater. So a sample draws whole sources.
    A sample in which a metric is constant has no correlation, and is left out.
    """
    groups = [np.flatnonzero(sentences == each) for each in np.unique(sentences)]
    random, sampled = np.random.default_rng(0), []
    for _ in range(SAMPLES):
        rows = np.concatenate([groups[each] for each in random.integers(len(groups), size=len(groups))])
        sampled.append(measures(*(table[rows] for table in tables)))
    return np.stack([measures(*tables), *np.nanpercentile(sampled, [2.5, 97.5], axis=0)])
