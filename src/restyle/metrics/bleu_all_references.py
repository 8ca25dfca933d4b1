"""BLEU against every set of human rewrites, as later papers report it for Yelp."""

from restyle.metrics.bleu import bleu_metric

METRIC = bleu_metric(
    "BLEU, all references",
    "Corpus BLEU-4 against hBLEU's human rewrites and those that were collected later. Yelp has four in all.",
    against="all_references",
)
