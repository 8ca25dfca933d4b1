"""The G-score that the DAST paper's text describes. Its tables hold another: see g_score."""

import math
from statistics import fmean

from restyle.metrics.bleu import corpus_bleu, references_or_sources, sentence_bleus
from restyle.metrics.declaration import Metric, Scored
from restyle.metrics.judged import hits


def _geometric_mean(scored: Scored) -> float:
    accuracy = fmean(hits(scored, "style", scored.to, 100))
    return math.sqrt(accuracy * corpus_bleu(scored, references_or_sources(scored)))


def _of_each(scored: Scored) -> list[float]:
    bleus = sentence_bleus(scored, references_or_sources(scored))
    return [
        math.sqrt(hit * each) for hit, each in zip(hits(scored, "style", scored.to, 100), bleus, strict=True)
    ]


METRIC = Metric(
    "G geometric",
    "The square root of S-acc × hBLEU, or without human rewrites of S-acc × self-BLEU.",
    of_corpus=_geometric_mean,
    alone=_of_each,
    needs=("style",),
)
