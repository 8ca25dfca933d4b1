"""Writes a sentence from its content and its markers."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import linear, pad

from restyle.data.batches import Batch, padded
from restyle.methods.delete_retrieve.settings import DeleteRetrieveParts
from restyle.networks.devices import take
from restyle.networks.dropout import Dropout
from restyle.networks.gru import Gru
from restyle.networks.search import State, beam_search
from restyle.networks.seq2seq import packing
from restyle.networks.softmax import only_words, word_losses
from restyle.text.symbols import END, PAD, START

# The authors double the logits while they search.
SHARPNESS = 2


class Generator(nn.Module):
    def __init__(self, vocabulary_size: int, settings: DeleteRetrieveParts) -> None:
        super().__init__()
        self.settings, size, width = settings, settings.size, settings.embedding_size
        self.embedding = nn.Parameter(torch.empty(vocabulary_size, width).uniform_(-0.5, 0.5))
        self.content, self.attribute = Gru(width, size), Gru(width, size)
        self.decoder = Gru(width + 2 * size, size)
        features = width + 3 * size
        self.maxout = nn.Linear(features, 2 * features)
        self.projection = nn.Linear(features, width)
        self.bias = nn.Parameter(torch.zeros(vocabulary_size))
        self.dropout = Dropout(settings.dropout)

    def encode(self, encoder: Gru, sentences: Sequence[list[int]]) -> Tensor:
        """(sentences, size). Each gets an end symbol, so that an empty one has a state too."""
        order = sorted(range(len(sentences)), key=lambda row: -len(sentences[row]))
        step = -1 if self.settings.reverse_input else 1
        words = padded([[*sentences[row], END][::step] for row in order])
        lengths = (words != PAD).sum(1)
        rows, positions, sizes = packing(lengths)
        vectors = self.dropout(take(self.embedding, words[rows, positions]))
        states = encoder(vectors, sizes, self.embedding.new_zeros(len(order), encoder.size))
        last = (sizes.cumsum(0) - sizes)[lengths - 1] + torch.arange(len(order))
        return take(states, last[torch.tensor(order).argsort()]).float()

    def _features(self, states: Tensor, inputs: Tensor) -> Tensor:
        first, second = self.maxout(torch.cat([self.dropout(states).float(), inputs], 1)).chunk(2, 1)
        return self.projection(torch.maximum(first, second))

    def nll(self, given: Tensor, batch: Batch) -> Tensor:
        """-log p of the batch's words and end symbols, as their mean, from both encoders' states."""
        rows, positions, sizes = packing(batch.lengths + 1)
        previous = take(self.embedding, pad(batch.words, (1, 0), value=START)[rows, positions])
        wanted = pad(batch.words, (0, 1), value=PAD)[rows, positions]
        inputs = torch.cat([self.dropout(previous), take(given, rows)], 1)
        features = self._features(
            self.decoder(inputs, sizes, given.new_zeros(len(given), self.decoder.size)), inputs
        )
        sampled = self.settings.sampled_softmax if self.training else None
        return word_losses(
            features, self.embedding, self.bias, wanted.masked_fill(wanted == PAD, END), sampled
        ).mean()

    def search(self, given: Tensor, limits: Tensor, width: int) -> list[list[int]]:
        def step(previous: Tensor, state: State) -> tuple[Tensor, State]:
            inputs = torch.cat([self.embedding[previous], state[0]], 1)
            new = self.decoder.step(inputs, state[1])
            logits = linear(
                SHARPNESS * self._features(new, inputs), self.embedding, SHARPNESS * only_words(self.bias)
            )
            return logits, (state[0], new)

        return beam_search(
            step, (given, given.new_zeros(len(given), self.decoder.size)), limits, width, per_word=True
        )
