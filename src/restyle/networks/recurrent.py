"""PyTorch's recurrent layers, kept out of fp16.

Under CUDA's autocast, cuDNN runs them in fp16 whichever type was asked for. Gradients overflow and underflow
there unless the loss is scaled. So they leave autocast, and keep the range of fp32.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence, pack_padded_sequence

from restyle.data.batches import Batch
from restyle.networks.devices import send
from restyle.text.symbols import START


def _as(dtype: torch.dtype, value: Any) -> Any:
    """A layer's input or state in another type."""
    if isinstance(value, Tensor | PackedSequence):
        return value.to(dtype)
    return value and tuple(part.to(dtype) for part in value)


class _OutsideAutocast(nn.RNNBase):
    def forward(self, inputs: Tensor | PackedSequence, state: Any = None) -> Any:
        if not torch.is_autocast_enabled("cuda"):
            return super().forward(inputs, state)
        dtype = next(self.parameters()).dtype
        with torch.autocast("cuda", enabled=False):
            return super().forward(_as(dtype, inputs), _as(dtype, state))


class GruLayers(_OutsideAutocast, nn.GRU):
    pass


class LstmLayers(_OutsideAutocast, nn.LSTM):
    pass


def packed(batch: Batch, embedding: nn.Module, device: torch.device) -> PackedSequence:
    """A start symbol goes first, so that an empty sentence has a state too."""
    words = send(nn.functional.pad(batch.words, (1, 0), value=START), device)
    return pack_padded_sequence(embedding(words), batch.lengths + 1, batch_first=True)
