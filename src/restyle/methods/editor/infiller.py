"""A model of what stands in a gap of a sentence, given both sides, the style and the domain."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from restyle.data.batches import Batch
from restyle.methods.editor.settings import InfillerSettings
from restyle.networks.devices import take
from restyle.networks.dropout import Dropout
from restyle.networks.gru import Gru
from restyle.networks.softmax import only_words, word_losses
from restyle.text.symbols import END, SPECIALS, START, UNKNOWN

# In training, a gap closes before each further word with this probability.
CLOSING = 0.35
# Of a source whose styles are not the target's. It teaches only the language.
NO_STYLE = 2


@dataclass(frozen=True)
class Sides:
    """The states that have read all before, and all after, each place. Place `i` lies before word `i`."""

    forward: Tensor  # (places, size)
    backward: Tensor  # (places, size)
    starts: Tensor  # (time + 1,) where the states that have read so many words begin, on the CPU
    lengths: Tensor  # (batch,) on the CPU

    def before(self, rows: Tensor, places: Tensor) -> Tensor:
        return take(self.forward, self.starts[places] + rows)

    def after(self, rows: Tensor, places: Tensor) -> Tensor:
        return take(self.backward, self.starts[self.lengths[rows] - places] + rows)


class Infiller(nn.Module):
    """It writes a gap's words from left to right, and then the end symbol.

    The GRU that read the left side goes on through them. So one pass in each direction serves all gaps.
    """

    def __init__(self, vocabulary_size: int, settings: InfillerSettings) -> None:
        super().__init__()
        self.size = min(vocabulary_size, len(SPECIALS) + settings.words)
        self.sampled = settings.sampled_softmax
        self.embedding = nn.Embedding(self.size, settings.embedding_size)
        nn.init.normal_(self.embedding.weight, std=0.1)
        self.rightward = Gru(settings.embedding_size, settings.size)
        self.leftward = Gru(settings.embedding_size, settings.size)
        self.dropout = Dropout(settings.dropout)
        self.hidden = nn.Linear(2 * settings.size, 2 * settings.size)
        self.styles, self.domains = nn.Embedding(2, 2 * settings.size), nn.Embedding(2, 2 * settings.size)
        for condition in (self.styles, self.domains):
            nn.init.normal_(condition.weight, std=0.3)
        self.features = nn.Linear(2 * settings.size, settings.embedding_size)
        self.bias = nn.Parameter(torch.zeros(self.size))

    def known(self, words: Tensor) -> Tensor:
        return words.masked_fill(words >= self.size, UNKNOWN)

    def read(self, batch: Batch) -> Sides:
        words, places = self.known(batch.words), torch.arange(batch.words.shape[1] + 1)
        reversed_words = words.gather(1, (batch.lengths[:, None] - places[1:]).clamp(min=0))
        inside = places[:, None] <= batch.lengths
        sizes, states = inside.sum(1), []
        for gru, each in ((self.rightward, words), (self.leftward, reversed_words)):
            packed = nn.functional.pad(each, (1, 0), value=START).T[inside]
            vectors = self.dropout(take(self.embedding.weight, packed))
            states.append(gru(vectors, sizes, vectors.new_zeros(len(words), gru.size)))
        return Sides(states[0], states[1], sizes.cumsum(0) - sizes, batch.lengths)

    def features_of(self, before: Tensor, after: Tensor, styles: Tensor, domains: Tensor) -> Tensor:
        with_no_style = nn.functional.pad(self.styles.weight, (0, 0, 0, 1))
        condition = take(with_no_style, styles) + take(self.domains.weight, domains)
        hidden = self.hidden(self.dropout(torch.cat([before, after], 1))) + condition
        return self.features(nn.functional.gelu(hidden))

    def loss(self, batch: Batch) -> Tensor:
        """Mean -log p of the next symbol, in one gap from each place."""
        sides = self.read(batch)
        rows, places = torch.nonzero(
            torch.arange(batch.words.shape[1] + 1) <= batch.lengths[:, None], as_tuple=True
        )
        missing = torch.empty(len(rows)).geometric_(CLOSING).long() - 1
        ends = (places + missing).minimum(batch.lengths[rows])
        following = nn.functional.pad(self.known(batch.words), (0, 1))[rows, places]
        features = self.features_of(
            sides.before(rows, places), sides.after(rows, ends), batch.styles[rows], batch.domains[rows]
        )
        wanted = following.masked_fill(ends == places, END)
        return word_losses(features, self.embedding.weight, self.bias, wanted, self.sampled).mean()

    def term_of_before(self, before: Tensor) -> Tensor:
        """The hidden layer's input is a sum, so a search can compute each side's term once for many gaps."""
        return nn.functional.linear(before, self.hidden.weight.chunk(2, 1)[0])

    def term_of_after(self, after: Tensor, domain: int) -> Tensor:
        constant = self.hidden.bias + self.domains.weight[domain]
        return nn.functional.linear(after, self.hidden.weight.chunk(2, 1)[1], constant)

    def symbols_from(self, terms: Tensor, styles: Tensor) -> Tensor:
        """log p (gaps, words), from the sum of both sides' terms. The end symbol closes the gap."""
        features = self.features(nn.functional.gelu(terms + take(self.styles.weight, styles)))
        return nn.functional.linear(features, self.embedding.weight, only_words(self.bias)).log_softmax(1)

    def write(self, words: Tensor, before: Tensor) -> Tensor:
        """The states on the left, a word later."""
        return self.rightward.step(take(self.embedding.weight, self.known(words)), before)
