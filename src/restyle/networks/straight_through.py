"""Hard words going forward, soft gradients coming back."""

from dataclasses import dataclass
from typing import Any, Self

import torch
from torch import Tensor


def embed_hard(table: Tensor, chosen: Tensor, probabilities: Tensor) -> Tensor:
    """`table[chosen]`, with the gradients of `(one_hot(chosen) + p - p.detach()) @ table`.

    Shapes: table (candidates, width), chosen (words,), probabilities (words, candidates).
    """
    return _EmbedHard.apply(table, chosen, probabilities)


class _EmbedHard(torch.autograd.Function):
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

    candidates: Tensor  # (candidates,) numbers in the vocabulary
    chosen: Tensor  # (words,) places in `candidates`
    probabilities: Tensor  # (words, candidates)
    rows: Tensor  # (words,) each word's sentence
    positions: Tensor  # (words,) and its position there
    lengths: Tensor  # (batch,) words before the end symbol
    width: int  # the most positions in a sentence

    def select(self, keep: Tensor) -> Self:
        """The sentences for which `keep` (batch,) is true."""
        [words] = torch.nonzero(keep[self.rows], as_tuple=True)
        return type(self)(
            self.candidates,
            self.chosen[words],
            self.probabilities.index_select(0, words),
            (keep.cumsum(0) - 1)[self.rows[words]],
            self.positions[words],
            self.lengths[keep],
            self.width,
        )

    def embed(self, table: Tensor) -> Tensor:
        """(batch, time, width), from a table (vocabulary, width)."""
        vectors = embed_hard(table[self.candidates], self.chosen, self.probabilities)
        padded = vectors.new_zeros(len(self.lengths), self.width, table.shape[1])
        return padded.index_put((self.rows, self.positions), vectors)
