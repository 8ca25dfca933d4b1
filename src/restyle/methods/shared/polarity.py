"""Which style each word belongs to."""

from collections.abc import Sequence

import torch
from torch import Tensor

from restyle.data.batches import Example
from restyle.text.symbols import SPECIALS


def polarities(examples: Sequence[Example], size: int) -> Tensor:
    """Each word's log odds of the second style, by naive Bayes. A word that never occurs has 0."""
    words = ([word for each, own, _ in examples if own == style for word in each] for style in (0, 1))
    counts = torch.stack([torch.tensor(each, dtype=torch.long).bincount(minlength=size) for each in words])
    counts[:, : len(SPECIALS)] = 0
    totals = counts.sum(1, keepdim=True).clamp(min=1)
    first, second = (counts / totals + 1 / totals.sum()).log()
    return second - first
