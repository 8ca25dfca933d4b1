"""BLEU against the inputs."""

from restyle.metrics.bleu import bleu_metric

METRIC = bleu_metric(
    "Self-BLEU", "Corpus BLEU-4 against the inputs, which shows how much of them is kept.", against="sources"
)
