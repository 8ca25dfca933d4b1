"""Two ways to score well without transferring: changing nothing, and repeating a telling word."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean


def unchanged(outputs: Sequence[str], sources: Sequence[str]) -> float:
    """Percent of outputs that have exactly their input's tokens."""
    return 100 * fmean(
        output.split() == source.split() for output, source in zip(outputs, sources, strict=True)
    )


def doubled(outputs: Sequence[str]) -> float:
    """Percent of outputs with the same word twice in a row. Repeated punctuation does not count."""
    return 100 * fmean(
        any(first == second and any(map(str.isalnum, first)) for first, second in pairwise(output.split()))
        for output in outputs
    )
