"""Counting the n-grams that outputs share with their references, for many sentences at once.

The tests hold the counts equal to sacrebleu's, which takes one sentence at a time.
"""

from collections.abc import Hashable, Iterator, Sequence
from itertools import chain, count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

# Sentences that are counted together. More would take more memory, and be no faster.
CHUNK = 500


class Overlap(NamedTuple):
    lengths: NDArray[np.int64]
    """(sentences, 1 + sets) the items in each output, and then in each of its references."""
    matches: NDArray[np.int64]
    """(sentences, orders, 1 + sets) its n-grams that any one reference has as often, and then each."""


def overlap(texts: Sequence[Sequence[Sequence[Hashable]]], orders: int) -> Overlap:
    """Count the matches. `texts` has the outputs and then each set of references, as words or characters."""
    lengths = np.array([list(map(len, each)) for each in texts], dtype=np.int64).T
    matches = np.zeros((len(lengths), orders, len(texts)), dtype=np.int64)
    for start in range(0, len(lengths), CHUNK):
        rows = slice(start, start + CHUNK)
        for order, found in enumerate(_matches([each[rows] for each in texts], lengths[rows], orders)):
            matches[rows, order] = found
    return Overlap(lengths, matches)


def _matches(
    texts: Sequence[Sequence[Sequence[Hashable]]], lengths: NDArray[np.int64], orders: int
) -> Iterator[NDArray[np.int64]]:
    """Yield the matches of each order. An n-gram's number comes from its last item and the one before it."""
    (sentences, sides), sizes = lengths.shape, lengths.ravel()
    items = list(chain.from_iterable(chain.from_iterable(zip(*texts, strict=True))))
    numbers = dict(zip(set(items), count()))
    ids = np.fromiter(map(numbers.__getitem__, items), np.int64, len(items))
    sentence, side = np.divmod(np.repeat(np.arange(len(sizes)), sizes), sides)
    ends, places, ngrams = np.repeat(sizes.cumsum(), sizes), np.arange(len(ids)), sentence
    for order in range(orders):
        fits = places + order < ends[places]
        places = places[fits]
        distinct, ngrams = np.unique(ngrams[fits] * len(numbers) + ids[places + order], return_inverse=True)
        counts = np.bincount(ngrams * sides + side[places], minlength=len(distinct) * sides).reshape(
            -1, sides
        )
        owners = np.empty(len(distinct), np.int64)
        owners[ngrams] = sentence[places]
        shared = np.minimum(counts[:, :1], counts[:, 1:]).T
        columns = [np.bincount(owners, each, sentences) for each in (shared.max(0, initial=0), *shared)]
        yield np.column_stack(columns).astype(np.int64)
