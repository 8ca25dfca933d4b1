"""LSTMs over padded batches. They compute in fp32, because oneDNN has no bf16 LSTM on most processors."""

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence

from restyle.networks.devices import send
from restyle.networks.recurrent import LstmLayers

# The state and the cell, each (batch, size).
LstmState = tuple[Tensor, Tensor]


def inside(lengths: Tensor, device: torch.device) -> Tensor:
    """Where sentences of these `lengths`, which are on the CPU, have words: (batch, time)."""
    return send(torch.arange(int(lengths.max())) < lengths[:, None], device)


def reverse(values: Tensor, lengths: Tensor) -> Tensor:
    """Each sentence of (batch, time, width) backwards, with the padding still behind it."""
    time = values.shape[1]
    places = (lengths[:, None] - 1 - torch.arange(time)) % time + time * torch.arange(len(values))[:, None]
    return values.flatten(0, 1).index_select(0, send(places.flatten(), values.device)).view_as(values)


class Lstm(nn.Module):
    def __init__(self, input_size: int, size: int) -> None:
        super().__init__()
        self.layer = LstmLayers(input_size, size, batch_first=True)
        # The forget gate starts open, as in TensorFlow's cell, which the authors used.
        nn.init.ones_(self.layer.get_parameter("bias_ih_l0")[size : 2 * size])

    def forward(self, inputs: Tensor, first: LstmState | None = None) -> Tensor:
        """From (batch, time, input) to the states (batch, time, size)."""
        state = (first[0][None].float(), first[1][None].float()) if first else None
        with torch.autocast("cpu", enabled=False):
            return self.layer(inputs.float(), state)[0]

    def last(self, inputs: Tensor, lengths: Tensor) -> LstmState:
        """After each sentence's last word. The `lengths` descend."""
        with torch.autocast("cpu", enabled=False):
            state, cell = self.layer(pack_padded_sequence(inputs.float(), lengths, batch_first=True))[1]
        return state[0], cell[0]

    def step(self, inputs: Tensor, state: LstmState) -> LstmState:
        new, cell = torch.lstm_cell(inputs, state, *self.layer.parameters())
        return new.float(), cell.float()
