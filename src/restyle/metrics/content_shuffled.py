"""The floor of the content score."""

import hashlib
from statistics import fmean

from restyle.metrics.content import cosines
from restyle.metrics.declaration import Metric, Scored


def _with_other_inputs(scored: Scored) -> float | None:
    if len(scored.outputs) < 2:
        return None
    # Neighbouring lines often come from one review, so the order is shuffled before it is shifted.
    order = sorted(range(len(scored.outputs)), key=lambda line: hashlib.sha256(str(line).encode()).digest())
    outputs = [scored.outputs[line] for line in order]
    others = [scored.sources[line] for line in order[-1:] + order[:-1]]
    return fmean(cosines(outputs, others, scored.judges["content"]))


METRIC = Metric(
    "Shuffled",
    "Content with another sentence's input. Unrelated sentences score high, so this is its floor.",
    of_corpus=_with_other_inputs,
    needs=("content",),
    better=None,
    range=(-1, 1),
    decimals=3,
    note="Shuffled is the content of each output with another sentence's input.",
)
