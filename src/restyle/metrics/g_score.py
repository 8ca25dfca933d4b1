"""The G-score that the DAST paper's tables hold. Its text describes another: see g_geometric."""

import math
from statistics import fmean

from restyle.metrics.bleu import harmonic, references_or_sources, sentence_bleus
from restyle.metrics.declaration import Metric, Scored
from restyle.metrics.judged import probabilities


def _of_each(scored: Scored) -> list[float]:
    styles = probabilities(scored, "style", scored.to)
    bleus = sentence_bleus(scored, references_or_sources(scored))
    return [100 * harmonic(style, bleu / 100) for style, bleu in zip(styles, bleus, strict=True)]


def _with_all_filled(scored: Scored) -> list[float]:
    """A sentence without a reference gets the others' mean, so that it does not move that."""
    scores = _of_each(scored)
    mean = fmean([each for each in scores if not math.isnan(each)] or [0])
    return [mean if math.isnan(each) else each for each in scores]


METRIC = Metric(
    "G-score",
    "For each sentence, the harmonic mean of the judge's probability of the wanted style and of its BLEU "
    "against the human rewrites, or without those against the input. Then the mean of these.",
    of_sentences=_with_all_filled,
    alone=_of_each,
    needs=("style",),
    libraries=("nltk",),
)
