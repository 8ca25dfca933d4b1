"""The RLS paper's Eq. 13, as a mean over sentences."""

from restyle.metrics.declaration import Metric
from restyle.metrics.judged import log_probabilities, perplexities

METRIC = Metric(
    "Perplexity",
    "The mean of each output's perplexity under a language model of the wanted style.",
    of_sentences=lambda scored: perplexities(scored.outputs, log_probabilities(scored)),
    needs=("fluency",),
    better="lower",
    range=(1, None),
)
