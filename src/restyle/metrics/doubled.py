"""Repeating a telling word is a way to a high style accuracy."""

from itertools import pairwise

from restyle.metrics.declaration import Metric
from restyle.text.tokens import is_word


def _has_a_double(output: str) -> bool:
    return any(first == second and is_word(first) for first, second in pairwise(output.split()))


METRIC = Metric(
    "Doubled",
    "The percent of outputs with one word twice in a row. Repeated punctuation does not count.",
    of_sentences=lambda scored: [100 if _has_a_double(output) else 0 for output in scored.outputs],
    better="lower",
)
