"""The G-score that the DAST paper's text describes. Its tables hold another: see g_score."""

import math
from statistics import fmean

from restyle.metrics.bleu import bleu
from restyle.metrics.declaration import Metric, Scored
from restyle.metrics.judged import hits


def _geometric_mean(scored: Scored) -> float:
    accuracy = fmean(hits(scored, "style", scored.to, 100))
    return math.sqrt(accuracy * bleu(scored.outputs, scored.references or [scored.sources]))


METRIC = Metric(
    "G geometric",
    "The square root of S-acc × hBLEU, or without human rewrites of S-acc × self-BLEU.",
    of_corpus=_geometric_mean,
    needs=("style",),
)
