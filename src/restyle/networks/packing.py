"""A batch as PyTorch's recurrent layers read it."""

import torch
from torch import nn
from torch.nn.utils.rnn import PackedSequence, pack_padded_sequence

from restyle.data.batches import Batch
from restyle.networks.devices import send
from restyle.text.symbols import START


def packed(batch: Batch, embedding: nn.Module, device: torch.device) -> PackedSequence:
    """A start symbol goes first, so that an empty sentence has a state too."""
    words = send(nn.functional.pad(batch.words, (1, 0), value=START), device)
    return pack_padded_sequence(embedding(words), batch.lengths + 1, batch_first=True)
