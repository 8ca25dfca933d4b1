"""From a reference sentence to the policy gradient: Eq. 6 to 11."""

from dataclasses import dataclass

import torch
from torch import Tensor

from restyle.data.batches import padded
from restyle.methods.rls.attention import AttentionGenerator, Memory
from restyle.networks.search import sample
from restyle.text.symbols import START


@dataclass(frozen=True)
class Rollouts:
    """Completions of every proper prefix of some references, equally many of each, one after another."""

    rows: Tensor  # (prefixes,) the reference
    lengths: Tensor  # (prefixes,) symbols kept of it
    sentences: list[list[int]]  # prefixes × count, each with its prefix

    @property
    def count(self) -> int:
        return len(self.sentences) // max(len(self.rows), 1)


@torch.no_grad()
def roll_out(
    generator: AttentionGenerator,
    memory: Memory,
    references: list[list[int]],
    states: Tensor,
    limits: Tensor,
    count: int,
    shortest: int,
) -> Rollouts:
    """Complete all prefixes of `shortest` or more symbols in one batch.

    `states` (batch, time, size) are those that predicted the references, so no prefix is read again.
    """
    prefixes = [(row, kept) for row, words in enumerate(references) for kept in range(shortest, len(words))]
    rows, lengths = torch.tensor(prefixes, dtype=torch.long).view(-1, 2).unbind(1)
    if not prefixes:
        return Rollouts(rows, lengths, [])
    row, kept = rows.repeat_interleave(count), lengths.repeat_interleave(count)
    # The decoder has yet to read a prefix's last symbol, or for an empty one the start symbol.
    before = torch.cat([memory.last[:, None], states], 1)[row, kept]
    previous = padded([[START, *words] for words in references])[row, kept].to(before.device)
    ends = sample(generator.stepper(memory), (before, row.to(before.device)), previous, limits[row] - kept)
    starts = (references[row][:kept] for row, kept in prefixes for _ in range(count))
    return Rollouts(rows, lengths, [start + end for start, end in zip(starts, ends, strict=True)])


def action_scores(rollouts: Rollouts, scores: Tensor, lengths: Tensor) -> Tensor:
    """f of Eq. 9 for prefixes of 0 to `time` symbols: (batch, 1 + time).

    `scores` has those of the rollouts, then those of the references, which have `lengths` symbols. From a
    reference's end on, f is its own score. The empty prefix has 0 unless it was rolled out.
    """
    of_rollouts, of_references = scores.split([len(rollouts.sentences), len(lengths)])
    f = of_references[:, None].repeat(1, 1 + int(lengths.max()))
    f[:, 0] = 0
    f[rollouts.rows, rollouts.lengths] = of_rollouts.view(len(rollouts.rows), rollouts.count).mean(1)
    return f


def returns(f: Tensor, discount: float) -> Tensor:
    """Q of Eq. 7, from the differences of Eq. 10: (batch, time)."""
    q = f.diff(dim=1)
    for position in reversed(range(q.shape[1] - 1)):
        q[:, position] += discount * q[:, position + 1]
    return q


def policy_loss(log_probabilities: Tensor, q: Tensor) -> Tensor:
    """Its gradient is that of Eq. 11, with the logarithm that the paper leaves out, over the batch's size."""
    return -(log_probabilities * q).sum(1).mean()
