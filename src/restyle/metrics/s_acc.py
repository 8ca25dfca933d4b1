"""Style accuracy."""

from restyle.metrics.declaration import Metric
from restyle.metrics.judged import hits

METRIC = Metric(
    "S-acc",
    "The percent of outputs that the style judge gives the wanted style.",
    of_sentences=lambda scored: hits(scored, "style", scored.to, 100),
    needs=("style",),
)
