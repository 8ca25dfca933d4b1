"""Recurrent classifiers for two classes. Each gives the log odds of the second: (batch,)."""

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence, pack_padded_sequence, pad_packed_sequence

from restyle.config.judges import LstmSettings
from restyle.config.rls import DiscriminatorSettings
from restyle.data.batches import Batch
from restyle.data.vocabulary import START
from restyle.networks.devices import send


def _packed(batch: Batch, embedding: nn.Module, device: torch.device) -> PackedSequence:
    """A start symbol goes first, so that an empty sentence has a state too."""
    words = send(nn.functional.pad(batch.words, (1, 0), value=START), device)
    return pack_padded_sequence(embedding(words), batch.lengths + 1, batch_first=True)


class AttentionClassifier(nn.Module):
    """The style discriminator of RLS: a bidirectional GRU whose states are pooled by attention."""

    def __init__(self, vocabulary_size: int, embedding_size: int, settings: DiscriminatorSettings) -> None:
        super().__init__()
        self.embedding = nn.Embedding(vocabulary_size, embedding_size)
        self.layer = nn.GRU(embedding_size, settings.size, bidirectional=True)
        self.attention = nn.Sequential(
            nn.Linear(2 * settings.size, settings.attention_size),
            nn.Tanh(),
            nn.Linear(settings.attention_size, 1, bias=False),
        )
        self.dropout = nn.Dropout(settings.dropout)
        self.output = nn.Linear(2 * settings.size, 1)

    def forward(self, batch: Batch) -> Tensor:
        device = self.output.weight.device
        states, lengths = pad_packed_sequence(self.layer(_packed(batch, self.embedding, device))[0])
        padding = send(torch.arange(len(states))[:, None] >= lengths, device)
        weights = self.attention(states).masked_fill(padding[:, :, None], -torch.inf).softmax(0)
        return self.output(self.dropout((weights * states).sum(0)))[:, 0].float()


class LstmClassifier(nn.Module):
    """The judge of transfer strength (Fu et al. 2018)."""

    def __init__(self, vocabulary_size: int, settings: LstmSettings) -> None:
        super().__init__()
        table = nn.Embedding(vocabulary_size, settings.embedding_size)
        nn.init.uniform_(table.weight, -0.05, 0.05)
        self.embedding = nn.Sequential(table, nn.Dropout(settings.dropout))
        self.layer = nn.LSTM(settings.embedding_size, settings.size)
        self.output = nn.Sequential(nn.Dropout(settings.dropout), nn.Linear(settings.size, 1))

    def forward(self, batch: Batch) -> Tensor:
        _, (last, _) = self.layer(_packed(batch, self.embedding, next(self.parameters()).device))
        return self.output(last[0])[:, 0].float()
