"""BLEU against human rewrites."""

from restyle.metrics.bleu import bleu_metric

METRIC = bleu_metric(
    "hBLEU",
    "Corpus BLEU-4 against the human rewrites. A copy of the input scores high.",
    against="references",
)
