"""BLEU against every set of human rewrites, as later papers report it for Yelp."""

from restyle.metrics.bleu import bleu_counts, bleu_from_means, sentence_bleus
from restyle.metrics.declaration import Metric

METRIC = Metric(
    "BLEU, all references",
    "Corpus BLEU-4 against hBLEU's human rewrites and those that were collected later. Yelp has four in all.",
    of_sentences=lambda scored: bleu_counts(scored.outputs, scored.all_references),
    from_means=bleu_from_means,
    needs=("all_references",),
    alone=lambda scored: sentence_bleus(scored.outputs, scored.all_references),
    libraries=("sacrebleu",),
)
