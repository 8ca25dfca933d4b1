"""Teacher forcing on padded batches. The output layer, which is most of the work, skips the padding."""

from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, pad

from restyle.networks.devices import send, take
from restyle.text.symbols import END, PAD, START


@dataclass(frozen=True)
class Forcing:
    inputs: Tensor  # (batch, time) the start symbol, then all wanted symbols but the last
    wanted: Tensor  # (words,)
    places: Tensor  # (words,) in the flattened `inputs`, on the CPU

    @classmethod
    def of(cls, symbols: Tensor, device: torch.device) -> Self:
        """For just these `symbols` (batch, time), which are padded and on the CPU."""
        [places] = torch.nonzero(symbols.flatten() != PAD, as_tuple=True)
        inputs = pad(symbols, (1, 0), value=START)[:, :-1]
        return cls(send(inputs.contiguous(), device), send(symbols.flatten()[places], device), places)

    @classmethod
    def to_the_end(cls, words: Tensor, device: torch.device) -> Self:
        """For these `words` and an end symbol."""
        lengths = (words != PAD).sum(1, keepdim=True)
        return cls.of(pad(words, (0, 1), value=PAD).scatter(1, lengths, END), device)

    @property
    def rows(self) -> Tensor:
        """Each wanted symbol's sentence, on the CPU."""
        return self.places // self.inputs.shape[1]

    def select(self, values: Tensor) -> Tensor:
        """From (batch, time, width) to (words, width)."""
        return take(values.flatten(0, 1), self.places)

    def log_probabilities(self, logits: Tensor) -> Tensor:
        """Of the wanted symbols, given their `logits` (words, vocabulary): (batch, time), 0 at padding."""
        each = -cross_entropy(logits.float(), self.wanted, reduction="none")
        padded = each.new_zeros(self.inputs.numel()).index_copy(0, send(self.places, each.device), each)
        return padded.view(self.inputs.shape)
