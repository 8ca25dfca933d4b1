"""Domain accuracy."""

from restyle.metrics.declaration import Metric
from restyle.metrics.judged import hits

METRIC = Metric(
    "D-acc",
    "The percent of outputs that the domain judge takes for the target domain, and not for the source. "
    "A dash means that there is no source to tell it from.",
    of_sentences=lambda scored: hits(scored, "domain", ["target"] * len(scored.outputs), 100),
    needs=("domain",),
)
