"""The generator of RLS: a GRU encoder and decoder with Luong's attention (Gong et al. 2019, Eq. 1 to 5)."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from restyle.data.batches import Batch
from restyle.networks.devices import send, take
from restyle.networks.forcing import Forcing
from restyle.networks.recurrent import GruLayers
from restyle.networks.search import State, Step
from restyle.text.symbols import END, PAD, UNKNOWN


@dataclass(frozen=True)
class Memory:
    """What the encoder made of a batch."""

    states: Tensor  # (batch, time, size)
    keys: Tensor  # (batch, time, size)
    padding: Tensor  # (batch, time) 0 at a word, else -inf
    last: Tensor  # (batch, size)
    unknown: Tensor  # (batch,) 0 if the input has an unknown word, so that the output may too, else -inf


class AttentionGenerator(nn.Module):
    writable: Tensor
    """(vocabulary,) the words that the decoder may write."""

    def __init__(self, vocabulary_size: int, embedding_size: int, size: int) -> None:
        super().__init__()
        self.encoder_embedding = nn.Embedding(vocabulary_size, embedding_size)
        self.decoder_embedding = nn.Embedding(vocabulary_size, embedding_size)
        self.encoder = GruLayers(embedding_size, size, batch_first=True)
        self.decoder = GruLayers(embedding_size, size, batch_first=True)
        self.attention = nn.Linear(size, size, bias=False)
        self.combine = nn.Linear(2 * size, size, bias=False)
        self.output = nn.Linear(size, vocabulary_size)
        self.register_buffer("writable", torch.arange(vocabulary_size) >= END)

    def encode(self, batch: Batch) -> Memory:
        device, (count, width) = self.writable.device, batch.words.shape
        states = self.encoder(self.encoder_embedding(send(batch.words, device)))[0].float()
        return Memory(
            states,
            self.attention(states),
            send(torch.where(batch.words == PAD, -torch.inf, 0), device),
            take(states.flatten(0, 1), torch.arange(count) * width + batch.lengths - 1),
            send(torch.where((batch.words == UNKNOWN).any(1), 0, -torch.inf), device),
        )

    def _attend(self, states: Tensor, keys: Tensor, values: Tensor, padding: Tensor) -> Tensor:
        """Eq. 3 and 4, of decoder states (batch, time, size)."""
        weights = (states @ keys.transpose(1, 2) + padding[:, None]).softmax(2)
        return self.combine(torch.cat([(weights @ values).to(states.dtype), states], 2)).tanh()

    def _logits(self, attended: Tensor, unknown: Tensor) -> Tensor:
        bias = self.output.bias.masked_fill(~self.writable, -torch.inf)
        logits = nn.functional.linear(attended, self.output.weight, bias)
        logits[:, UNKNOWN] += unknown
        return logits

    def force(self, memory: Memory, forcing: Forcing) -> tuple[Tensor, Tensor]:
        """log P of each wanted symbol (batch, time), and the state that predicted it (batch, time, size)."""
        states = self.decoder(self.decoder_embedding(forcing.inputs), memory.last[None])[0].float()
        attended = forcing.select(self._attend(states, memory.keys, memory.states, memory.padding))
        return forcing.log_probabilities(self._logits(attended, take(memory.unknown, forcing.rows))), states

    def stepper(self, memory: Memory) -> Step:
        """Its state is the decoder's state and the row of `memory` to attend to."""

        def step(previous: Tensor, state: State) -> tuple[Tensor, State]:
            old, rows = state
            new = torch.gru_cell(self.decoder_embedding(previous), old, *self.decoder.parameters()).float()
            attended = self._attend(
                new[:, None], memory.keys[rows], memory.states[rows], memory.padding[rows]
            )
            return self._logits(attended[:, 0], memory.unknown[rows]), (new, rows)

        return step

    def first_state(self, memory: Memory) -> State:
        return memory.last, torch.arange(len(memory.last), device=memory.last.device)
