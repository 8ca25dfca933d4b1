"""Generated sentences as a classifier reads them: hard words or soft mixtures, both with a gradient."""

from dataclasses import dataclass, replace
from typing import Any, Self

import torch
from torch import Tensor

from restyle.networks.devices import send, take
from restyle.networks.products import product_type, times


class _EmbedHard(torch.autograd.Function):
    """`table[chosen]`, with the gradients of `(one_hot(chosen) + p - p.detach()) @ table`."""

    @staticmethod
    def forward(ctx: Any, table: Tensor, chosen: Tensor, probabilities: Tensor) -> Tensor:
        ctx.save_for_backward(table, chosen)
        return table[chosen]

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        table, chosen = ctx.saved_tensors
        [gradient] = gradients
        d_table = torch.zeros_like(table).index_add_(0, chosen, gradient) if ctx.needs_input_grad[0] else None
        return d_table, None, gradient @ table.t()


@dataclass(frozen=True)
class Sample:
    """Generated sentences, as a flat list of their words, through which a gradient can flow."""

    candidates: Tensor  # (candidates,) numbers in the vocabulary, on the CPU
    chosen: Tensor  # (words,) places in `candidates`
    probabilities: Tensor  # (words, candidates)
    rows: Tensor  # (words,) each word's sentence, on the CPU
    positions: Tensor  # (words,) its position there, on the CPU
    lengths: Tensor  # (batch,) words before the end symbol
    width: int  # the most positions in a sentence
    soft: bool  # each word is the mixture that `probabilities` gives, and not the chosen one

    def select(self, rows: Tensor) -> Self:
        """The sentences at `rows` (count,), which is on the CPU."""
        renumbered = torch.full((len(self.lengths),), -1).index_put_((rows,), torch.arange(len(rows)))[
            self.rows
        ]
        [words] = torch.nonzero(renumbered >= 0, as_tuple=True)
        return replace(
            self,
            chosen=take(self.chosen, words),
            probabilities=take(self.probabilities, words),
            rows=renumbered[words],
            positions=self.positions[words],
            lengths=take(self.lengths, rows),
        )

    def embed(self, table: Tensor) -> Tensor:
        """(batch, time, width), from a table (vocabulary, width)."""
        table = take(table, self.candidates)
        if self.soft:
            fast = product_type(table)
            vectors = times(self.probabilities.to(fast), table.to(fast))
        else:
            vectors = _EmbedHard.apply(table, self.chosen, self.probabilities)
        padded = vectors.new_zeros(len(self.lengths) * self.width, table.shape[1])
        places = send(self.rows * self.width + self.positions, table.device)
        return padded.index_copy(0, places, vectors).unflatten(0, (-1, self.width))
