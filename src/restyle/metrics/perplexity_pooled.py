"""The perplexity of all outputs as one text."""

import numpy as np

from restyle.metrics.declaration import Metric
from restyle.metrics.judged import log_probabilities, symbols

METRIC = Metric(
    "Pooled perplexity",
    "The perplexity of all outputs as one text. A few very unlikely sentences move it little.",
    of_sentences=lambda scored: {
        "log_probability": log_probabilities(scored),
        "words": [symbols(output) for output in scored.outputs],
    },
    from_means=lambda means: np.exp(-means["log_probability"] / means["words"]),
    needs=("fluency",),
    better="lower",
    range=(1, None),
)
