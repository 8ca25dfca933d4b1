"""The DAST authors' models almost never change a sentence's length, and BLEU rewards that."""

from restyle.metrics.declaration import Metric, Scored


def _length_changed(scored: Scored) -> list[int]:
    pairs = zip(scored.outputs, scored.sources, strict=True)
    return [100 if len(output.split()) != len(source.split()) else 0 for output, source in pairs]


METRIC = Metric(
    "Length changed",
    "The percent of outputs that have more or fewer tokens than their input.",
    of_sentences=_length_changed,
    better=None,
)
