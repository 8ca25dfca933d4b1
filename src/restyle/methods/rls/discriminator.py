"""The style discriminator of RLS."""

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_packed_sequence

from restyle.data.batches import Batch
from restyle.methods.rls.settings import DiscriminatorSettings
from restyle.networks.devices import send
from restyle.networks.recurrent import GruLayers, packed


class AttentionClassifier(nn.Module):
    """The style discriminator of RLS: a bidirectional GRU whose states are pooled by attention."""

    def __init__(self, vocabulary_size: int, embedding_size: int, settings: DiscriminatorSettings) -> None:
        super().__init__()
        self.embedding = nn.Embedding(vocabulary_size, embedding_size)
        self.layer = GruLayers(embedding_size, settings.size, bidirectional=True)
        self.attention = nn.Sequential(
            nn.Linear(2 * settings.size, settings.attention_size),
            nn.Tanh(),
            nn.Linear(settings.attention_size, 1, bias=False),
        )
        self.dropout = nn.Dropout(settings.dropout)
        self.output = nn.Linear(2 * settings.size, 1)

    def forward(self, batch: Batch) -> Tensor:
        device = self.output.weight.device
        states, lengths = pad_packed_sequence(self.layer(packed(batch, self.embedding, device))[0])
        padding = send(torch.arange(len(states))[:, None] >= lengths, device)
        weights = self.attention(states).masked_fill(padding[:, :, None], -torch.inf).softmax(0)
        return self.output(self.dropout((weights * states).sum(0)))[:, 0].float()
