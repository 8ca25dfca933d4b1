"""Signs of a good score without a good transfer: no change, lost words, and one telling word for all."""

from collections import Counter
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


def length_changed(outputs: Sequence[str], sources: Sequence[str]) -> float:
    """Percent of outputs that have more or fewer tokens than their input."""
    return 100 * fmean(
        len(output.split()) != len(source.split()) for output, source in zip(outputs, sources, strict=True)
    )


def top_insertion(outputs: Sequence[str], sources: Sequence[str]) -> float:
    """Percent of outputs with the word that is most often in an output and not in its input."""
    inserted: Counter[str] = Counter()
    for output, source in zip(outputs, sources, strict=True):
        new = set(output.lower().split()) - set(source.lower().split())
        inserted.update(word for word in new if any(map(str.isalnum, word)))
    return 100 * max(inserted.values(), default=0) / len(outputs)
