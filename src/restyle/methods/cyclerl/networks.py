"""The networks with which CycleRL finds a sentence's emotional words."""

import torch
from torch import Tensor, nn
from torch.nn.functional import logsigmoid

from restyle.data.batches import Batch
from restyle.methods.shared.deleting_settings import DetectorSettings
from restyle.methods.shared.detectors import Detector, Reader
from restyle.networks.devices import send, take
from restyle.networks.lstm import Lstm, inside, reverse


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
