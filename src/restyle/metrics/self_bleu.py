"""BLEU against the inputs."""

from restyle.metrics.bleu import bleu, bleu_counts, bleu_from_means, sentence_bleus
from restyle.metrics.declaration import Metric

METRIC = Metric(
    "Self-BLEU",
    "Corpus BLEU-4 against the inputs, which shows how much of them is kept.",
    of_corpus=lambda scored: bleu(scored.outputs, [scored.sources]),
    of_sentences=lambda scored: bleu_counts(scored.outputs, [scored.sources]),
    from_means=bleu_from_means,
    alone=lambda scored: sentence_bleus(scored.outputs, [scored.sources]),
    libraries=("sacrebleu",),
)
