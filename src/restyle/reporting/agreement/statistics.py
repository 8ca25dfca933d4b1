"""Rank correlations and AUCs, with intervals from a bootstrap of source sentences."""

import numpy as np
from scipy.stats import mannwhitneyu, rankdata, zscore

from restyle.metrics.declaration import Array

SAMPLES = 1000


def measures(scores: Array, ratings: Array, good: Array) -> Array:
    """Spearman's correlation and the AUC: (2, metrics, questions).

    `scores` is (outputs, metrics). `ratings` is (outputs, questions), and so is `good`, which is 0 or 1.
    """
    ours, theirs = (zscore(rankdata(table, axis=0)) for table in (scores, ratings))
    # scikit-learn's AUC takes one metric at a time, which is too slow for a bootstrap.
    aucs = [
        mannwhitneyu(scores[each], scores[~each], method="asymptotic").statistic
        / (each.sum() * (~each).sum())
        for each in good.astype(bool).T
    ]
    return np.stack([ours.T @ theirs / len(good), np.column_stack(aucs)])


def with_intervals(scores: Array, ratings: Array, good: Array, sentences: Array) -> Array:
    """`measures`, and the ends of their 95% intervals: (3, 2, metrics, questions).

    One person rated all the outputs for a source, so a sample draws whole sources.
    """
    groups = [np.flatnonzero(sentences == each) for each in np.unique(sentences)]
    random, sampled = np.random.default_rng(0), []
    for _ in range(SAMPLES):
        rows = np.concatenate([groups[each] for each in random.integers(len(groups), size=len(groups))])
        sampled.append(measures(scores[rows], ratings[rows], good[rows]))
    return np.stack([measures(scores, ratings, good), *np.percentile(sampled, [2.5, 97.5], axis=0)])
