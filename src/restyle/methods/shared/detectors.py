"""Networks that find a sentence's emotional words. Each has word vectors of its own."""

from abc import ABC, abstractmethod

import torch
from torch import Tensor, nn

from restyle.data.batches import Batch
from restyle.methods.shared.deleting_settings import DetectorSettings
from restyle.networks.devices import send
from restyle.networks.lstm import Lstm


class Reader(nn.Module):
    def __init__(self, vocabulary_size: int, settings: DetectorSettings) -> None:
        super().__init__()
        self.embedding = nn.Embedding(vocabulary_size, settings.embedding_size)
        nn.init.normal_(self.embedding.weight, std=0.1)
        self.layer = Lstm(settings.embedding_size, settings.size)

    def embed(self, batch: Batch) -> Tensor:
        return self.embedding(send(batch.words, self.embedding.weight.device))


class Detector(Reader, ABC):
    """A classifier of the sum of a sentence's states, each weighted by its attention."""

    def __init__(self, vocabulary_size: int, settings: DetectorSettings) -> None:
        super().__init__(vocabulary_size, settings)
        self.output = nn.Linear(settings.size, 1)

    @abstractmethod
    def attend(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """The states (batch, time, size) and their weights (batch, time), which are 0 at padding."""

    def _classify(self, states: Tensor, attention: Tensor) -> Tensor:
        return self.output((attention[:, :, None] * states).sum(1))[:, 0].float()

    def forward(self, batch: Batch) -> Tensor:
        """Log odds of the second style: (batch,)."""
        return self._classify(*self.attend(batch))

    @torch.no_grad()
    def examine(self, batch: Batch, removal: float) -> tuple[Tensor, Tensor]:
        """Which words to keep (batch, time), and the probability of each sentence's style (batch,)."""
        states, attention = self.attend(batch)
        mean = attention.sum(1) / send(batch.lengths, attention.device)
        sign = send(2 * batch.styles - 1, attention.device)
        return attention <= removal * mean[:, None], (sign * self._classify(states, attention)).sigmoid()
