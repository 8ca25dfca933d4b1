"""BLEU against human rewrites."""

from restyle.metrics.bleu import bleu, bleu_counts, bleu_from_means, sentence_bleus
from restyle.metrics.declaration import Metric

METRIC = Metric(
    "hBLEU",
    "Corpus BLEU-4 against the human rewrites. A copy of the input scores high.",
    of_corpus=lambda scored: bleu(scored.outputs, scored.references),
    of_sentences=lambda scored: bleu_counts(scored.outputs, scored.references),
    from_means=bleu_from_means,
    needs=("references",),
    alone=lambda scored: sentence_bleus(scored.outputs, scored.references),
    libraries=("sacrebleu",),
)
