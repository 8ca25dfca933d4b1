"""Networks that find a sentence's emotional words. Each has word vectors of its own."""

from abc import ABC, abstractmethod

import torch
from torch import Tensor, nn
from torch.nn.functional import logsigmoid

from restyle.config.deleting import DetectorSettings
from restyle.data.batches import Batch
from restyle.networks.devices import send, take
from restyle.networks.lstm import Lstm, inside, reverse

GATE_SIZE = 100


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


class SelfAttention(Detector):
    """CycleRL's: a softmax over a one-way LSTM's states, each compared with the last."""

    def __init__(self, vocabulary_size: int, settings: DetectorSettings) -> None:
        super().__init__(vocabulary_size, settings)
        self.of_state = nn.Linear(settings.size, settings.size)
        self.of_last = nn.Linear(settings.size, settings.size, bias=False)
        self.score = nn.Linear(settings.size, 1, bias=False)

    def attend(self, batch: Batch) -> tuple[Tensor, Tensor]:
        states = self.layer(self.embed(batch))
        last = take(states.flatten(0, 1), torch.arange(len(states)) * states.shape[1] + batch.lengths - 1)
        scores = self.score((self.of_state(states) + self.of_last(last)[:, None]).tanh())[:, :, 0].float()
        return states, scores.masked_fill(~inside(batch.lengths, scores.device), -torch.inf).softmax(1)


class Gates(Detector):
    """SMAE's: a sigmoid for each word, on one LSTM's states in both directions."""

    def __init__(self, vocabulary_size: int, settings: DetectorSettings) -> None:
        super().__init__(vocabulary_size, settings)
        self.score = nn.Sequential(
            nn.Linear(settings.size, GATE_SIZE, bias=False), nn.Linear(GATE_SIZE, 1, bias=False)
        )

    def attend(self, batch: Batch) -> tuple[Tensor, Tensor]:
        vectors, lengths = self.embed(batch), batch.lengths
        states = self.layer(vectors) + reverse(self.layer(reverse(vectors, lengths)), lengths)
        return states, self.score(states)[:, :, 0].float().sigmoid() * inside(lengths, states.device)


class Neutraliser(Reader):
    """CycleRL's tagger: a bidirectional LSTM."""

    def __init__(self, vocabulary_size: int, settings: DetectorSettings) -> None:
        super().__init__(vocabulary_size, settings)
        self.backwards = Lstm(settings.embedding_size, settings.size)
        self.output = nn.Linear(2 * settings.size, 1)

    def forward(self, batch: Batch) -> Tensor:
        """Log odds of keeping each word: (batch, time)."""
        vectors, lengths = self.embed(batch), batch.lengths
        both = [self.layer(vectors), reverse(self.backwards(reverse(vectors, lengths)), lengths)]
        return self.output(torch.cat(both, 2))[:, :, 0].float()

    def log_probability(self, batch: Batch, kept: Tensor) -> Tensor:
        """Of the decisions `kept`, as a mean over each sentence's words: (batch,)."""
        odds = self(batch)
        each = logsigmoid(torch.where(kept, odds, -odds)) * inside(batch.lengths, odds.device)
        return each.sum(1) / send(batch.lengths, odds.device)
