"""Rank correlations and AUCs, with intervals from a bootstrap of source sentences."""

import numpy as np
from scipy.stats import rankdata

from restyle.metrics.declaration import Array

SAMPLES = 1000


def measures(scores: Array, ratings: Array, good: Array) -> Array:
    """Spearman's correlation and the AUC: (2, metrics, questions).

    `scores` is (outputs, metrics). `ratings` is (outputs, questions), and so is `good`, which is 0 or 1.
    """
    ours, theirs = rankdata(scores, axis=0), rankdata(ratings, axis=0)
    positives = good.sum(0)
    with np.errstate(divide="ignore", invalid="ignore"):
        first, second = ((ranks - ranks.mean(0)) / ranks.std(0) for ranks in (ours, theirs))
        auc = (ours.T @ good - positives * (positives + 1) / 2) / (positives * (len(good) - positives))
    return np.stack([first.T @ second / len(good), auc])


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
