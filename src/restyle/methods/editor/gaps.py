"""The spans of a batch that an edit may replace, and the sentences that result."""

from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor
from torch.nn.functional import pad

from restyle.data.batches import Batch
from restyle.text.symbols import PAD, UNKNOWN


def best_in_each(groups: Tensor, scores: Tensor, count: int) -> Tensor:
    """A mask of the `count` highest scores of each group."""
    order = scores.argsort(descending=True, stable=True)
    order = order[groups[order].argsort(stable=True)]
    ranks = torch.arange(len(order)) - torch.searchsorted(groups[order], groups[order])
    return torch.zeros_like(order, dtype=torch.bool).index_put_((order,), ranks < count)


def doubles(words: Tensor) -> Tensor:
    """How often a word of each padded sentence is the same as the one before it."""
    return ((words[:, 1:] == words[:, :-1]) & (words[:, 1:] != PAD)).sum(1)


@dataclass(frozen=True)
class Gaps:
    """Spans of sentences. An empty one is a place to insert."""

    rows: Tensor
    starts: Tensor
    ends: Tensor

    @classmethod
    def all_of(cls, batch: Batch, longest: int) -> Self:
        """Unknown words stay, since nothing is known of their style."""
        starts = torch.arange(batch.words.shape[1] + 1)[:, None]
        ends = starts + torch.arange(longest + 1)
        unknown_before = pad(batch.words == UNKNOWN, (1, longest)).cumsum(1)
        allowed = (ends <= batch.lengths[:, None, None]) & (
            unknown_before[:, ends] == unknown_before[:, starts]
        )
        rows, places, sizes = torch.nonzero(allowed, as_tuple=True)
        return cls(rows, places, places + sizes)

    @property
    def sizes(self) -> Tensor:
        return self.ends - self.starts

    def only(self, chosen: Tensor) -> Self:
        return type(self)(self.rows[chosen], self.starts[chosen], self.ends[chosen])

    def filled(self, words: Tensor, fills: Tensor) -> Tensor:
        """Each gap's sentence of `words` with its fill in the gap. Sentences and fills are padded."""
        padding = words.shape[1]
        places = torch.arange(padding + fills.shape[1])
        in_fill = places - self.starts[:, None]
        behind_fill = in_fill - (fills != PAD).sum(1, keepdim=True)
        behind = (self.ends[:, None] + behind_fill).clamp(max=padding)
        columns = torch.where(
            in_fill < 0, places, torch.where(behind_fill < 0, padding + 1 + in_fill, behind)
        )
        return torch.cat([pad(words[self.rows], (0, 1), value=PAD), fills], 1).gather(1, columns)
