"""Transfer strength, the RLS paper's measure of style."""

from restyle.metrics.declaration import Metric
from restyle.metrics.judged import hits

METRIC = Metric(
    "Strength",
    "The share of outputs that an LSTM gives the wanted style.",
    of_sentences=lambda scored: hits(scored, "strength", scored.to, 1),
    needs=("strength",),
    range=(0, 1),
    decimals=3,
)
