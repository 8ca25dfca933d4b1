"""Changing nothing is a way to a high BLEU."""

from restyle.metrics.declaration import Metric, Scored


def _unchanged(scored: Scored) -> list[int]:
    pairs = zip(scored.outputs, scored.sources, strict=True)
    return [100 if output.split() == source.split() else 0 for output, source in pairs]


METRIC = Metric("Unchanged", "The percent of outputs that equal their input.", _unchanged, better="lower")
