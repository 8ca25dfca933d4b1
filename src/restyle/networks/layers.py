"""Small layers that several networks use: dropout, recurrent layers, and their first weights."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence, pack_padded_sequence

from restyle.data.batches import Batch, for_each
from restyle.data.tokens import START
from restyle.networks.devices import send, take
from restyle.networks.search import State
from restyle.networks.settings import LanguageModelSettings
from restyle.networks.softmax import TeacherForcing, only_words

# The DAST authors draw word vectors from this range on either side of zero.
WORD_VECTOR_RANGE = 0.5

# An LSTM's hidden state and cell, each (batch, size).
LstmState = tuple[Tensor, Tensor]


class Decoder(nn.Module, ABC):
    """A recurrent decoder for the DAST family, which autograd trains.

    It is made with two arguments: the width of a word vector, and the width of `start` and of its outputs.
    Its state is a tuple of tensors, each with one row for each sentence.
    """

    def first_state(self, start: Tensor, *memory: Tensor) -> State:
        """Make the first state from `start` (batch, size), which joins the content, style and domain vectors.

        For attention, `memory` has the encoder's states (batch, time, width) and their mask (batch, time).
        """
        return (start,)

    @abstractmethod
    def decode_step(self, inputs: Tensor, state: State) -> tuple[Tensor, State]:
        """Read one word's vector for each sentence, and return an output (batch, size) and the next state."""


class Dropout(nn.Dropout):
    """Dropout that draws 16 random bits a unit on the CPU. PyTorch's 64 take 5% of a small model's step."""

    def forward(self, input: Tensor) -> Tensor:
        if not (input.is_cpu and self.training and self.p):
            return super().forward(input)
        bits = torch.empty(math.ceil(input.numel() / 4), dtype=torch.int64).random_(-(2**63), None)
        kept = bits.view(torch.int16)[: input.numel()] >= int(self.p * 2**16) - 2**15
        return input * kept.view_as(input).to(input.dtype).div_(1 - self.p)


def glorot_(tensor: Tensor, fan_in: int, fan_out: int) -> Tensor:
    """Draw weights from Glorot's uniform distribution, TensorFlow's default, which the DAST authors use."""
    bound = math.sqrt(6 / (fan_in + fan_out))
    return nn.init.uniform_(tensor, -bound, bound)


def glorot_bias_(bias: Tensor) -> Tensor:
    return glorot_(bias, len(bias), len(bias))


class _OutsideAutocast(nn.RNNBase):
    """Keeps a recurrent layer in fp32 on a GPU.

    Under autocast, cuDNN would run it in fp16 whichever type was asked for, and its gradients would overflow.
    """

    def forward(self, inputs: Tensor | PackedSequence, state: Any = None) -> Any:
        if not torch.is_autocast_enabled("cuda"):
            return super().forward(inputs, state)
        dtype = next(self.parameters()).dtype
        if state is not None:
            state = state.to(dtype) if isinstance(state, Tensor) else tuple(part.to(dtype) for part in state)
        with torch.autocast("cuda", enabled=False):
            return super().forward(inputs.to(dtype), state)


class GruLayers(_OutsideAutocast, nn.GRU):
    pass


class LstmLayers(_OutsideAutocast, nn.LSTM):
    pass


def packed(batch: Batch, embedding: nn.Module, device: torch.device) -> PackedSequence:
    """Embed and pack a batch. A start symbol goes first, so that an empty sentence has a state too."""
    words = send(nn.functional.pad(batch.words, (1, 0), value=START), device)
    return pack_padded_sequence(embedding(words), batch.lengths + 1, batch_first=True)


def length_mask(lengths: Tensor, device: torch.device) -> Tensor:
    """Mark where sentences of these `lengths`, which are on the CPU, have words: (batch, time)."""
    return send(torch.arange(int(lengths.max())) < lengths[:, None], device)


def last_padded(states: Tensor, lengths: Tensor) -> Tensor:
    """Pick each sentence's last state from (batch, time, size)."""
    rows = torch.arange(len(states), device=lengths.device)
    return take(states.flatten(0, 1), rows * states.shape[1] + lengths - 1)


def reverse(values: Tensor, lengths: Tensor) -> Tensor:
    """Reverse each sentence of (batch, time, width), and leave the padding behind it."""
    time = values.shape[1]
    rows, positions = (torch.arange(size, device=lengths.device) for size in values.shape[:2])
    places = (lengths[:, None] - 1 - positions) % time + time * rows[:, None]
    return take(values.flatten(0, 1), places.flatten()).view_as(values)


class Lstm(nn.Module):
    """An LSTM over padded batches. It computes in fp32, as oneDNN has no bf16 LSTM on most processors."""

    def __init__(self, input_size: int, size: int) -> None:
        super().__init__()
        self.layer = LstmLayers(input_size, size, batch_first=True)
        # The forget gate starts open, as in TensorFlow's cell, which the authors used.
        nn.init.ones_(self.layer.get_parameter("bias_ih_l0")[size : 2 * size])

    def forward(self, inputs: Tensor, first: LstmState | None = None) -> Tensor:
        """Turn inputs (batch, time, input) into states (batch, time, size)."""
        state = (first[0][None].float(), first[1][None].float()) if first else None
        with torch.autocast("cpu", enabled=False):
            return self.layer(inputs.float(), state)[0]

    def last(self, inputs: Tensor, lengths: Tensor) -> LstmState:
        """Return the state after each sentence's last word. The `lengths` descend."""
        with torch.autocast("cpu", enabled=False):
            state, cell = self.layer(pack_padded_sequence(inputs.float(), lengths, batch_first=True))[1]
        return state[0], cell[0]

    def step(self, inputs: Tensor, state: LstmState) -> LstmState:
        new, cell = torch.lstm_cell(inputs, state, *self.layer.parameters())
        return new.float(), cell.float()


class LanguageModel(nn.Module):
    """Two GRU layers that predict each word, and the end symbol, from those before it."""

    def __init__(self, vocabulary_size: int, embedding_size: int, settings: LanguageModelSettings) -> None:
        super().__init__()
        self.embedding = nn.Embedding(vocabulary_size, embedding_size)
        self.layers = GruLayers(embedding_size, settings.size, num_layers=2, batch_first=True)
        self.dropout = Dropout(settings.dropout)
        self.output = nn.Linear(settings.size, vocabulary_size)

    def forward(self, batch: Batch) -> Tensor:
        """Return log p of each sentence with its end symbol: (batch,)."""
        forcing = TeacherForcing.to_the_end(batch.words, self.output.weight.device)
        states = forcing.select(self.layers(self.dropout(self.embedding(forcing.inputs)))[0])
        logits = nn.functional.linear(self.dropout(states), self.output.weight, only_words(self.output.bias))
        return forcing.log_probabilities(logits).sum(1)

    @torch.no_grad()
    def log_probabilities(self, sentences: Sequence[list[int]]) -> list[float]:
        # Small batches keep the logits in the processor's cache.
        return for_each(self, sentences, 32 if self.output.weight.is_cpu else 256)
