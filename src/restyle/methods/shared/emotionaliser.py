"""The LSTM autoencoder of CycleRL and SMAE, which restores a sentence from its neutral words."""

import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from restyle.data.batches import Batch
from restyle.methods.shared.deleting_settings import Emotionaliser as Settings
from restyle.networks.devices import send
from restyle.networks.dropout import Dropout
from restyle.networks.forcing import Forcing
from restyle.networks.lstm import Lstm, LstmState, reverse
from restyle.networks.search import State, beam_search
from restyle.networks.softmax import only_words, word_losses

CPU = torch.device("cpu")


class Decoder(nn.Module):
    def __init__(self, vocabulary_size: int, settings: Settings) -> None:
        super().__init__()
        size, width, tied = settings.size, settings.embedding_size, settings.tie_embeddings
        self.layer = Lstm(width, size)
        self.projection = nn.Linear(size, width) if tied else nn.Identity()
        self.table = (
            None if tied else nn.Parameter(nn.init.xavier_uniform_(torch.empty(vocabulary_size, size)))
        )
        self.bias = nn.Parameter(torch.zeros(vocabulary_size))


class Emotionaliser(nn.Module):
    def __init__(self, vocabulary_size: int, settings: Settings, decoders: int) -> None:
        super().__init__()
        self.settings = settings
        self.embedding = nn.Embedding(vocabulary_size, settings.embedding_size)
        # A table that also scores words needs the scale that Seq2Seq's has.
        nn.init.normal_(self.embedding.weight, std=0.3 if settings.tie_embeddings else 0.1)
        self.encoder = Lstm(settings.embedding_size, settings.size)
        self.decoders = nn.ModuleList(Decoder(vocabulary_size, settings) for _ in range(decoders))
        self.dropout = Dropout(settings.dropout)

    def decoder(self, number: int) -> tuple[Decoder, Tensor]:
        """With the table that scores its words."""
        decoder = self.decoders[number]
        assert isinstance(decoder, Decoder)
        return decoder, self.embedding.weight if decoder.table is None else decoder.table

    def embed(self, words: Tensor) -> Tensor:
        return self.embedding(send(words, self.embedding.weight.device))

    def encode(self, batch: Batch, kept: Tensor) -> LstmState:
        """A word that is not `kept` (batch, time) stays in its place as a vector of zeros."""
        vectors = self.dropout(self.embed(batch.words)) * kept[:, :, None]
        if self.settings.reverse_input:
            vectors = reverse(vectors, batch.lengths)
        return self.encoder.last(vectors, batch.lengths)

    def nll(self, number: int, first: LstmState, words: Tensor) -> Tensor:
        """-log p of each sentence of `words` under a decoder, as a mean over its words and end symbol."""
        (decoder, table), forcing = self.decoder(number), Forcing.to_the_end(words, CPU)
        states = forcing.select(decoder.layer(self.dropout(self.embed(forcing.inputs)), first))
        sampled = self.settings.sampled_softmax if self.training else None
        each = word_losses(
            decoder.projection(self.dropout(states)), table, decoder.bias, forcing.wanted, sampled
        )
        rows, lengths = (send(part, each.device) for part in (forcing.rows, forcing.rows.bincount()))
        return each.new_zeros(len(words)).index_add(0, rows, each) / lengths

    def search(self, number: int, first: LstmState, limits: Tensor, width: int) -> list[list[int]]:
        decoder, table = self.decoder(number)

        def step(previous: Tensor, state: State) -> tuple[Tensor, State]:
            new = decoder.layer.step(self.embedding(previous), (state[0], state[1]))
            return linear(decoder.projection(new[0]), table, only_words(decoder.bias)), new

        return beam_search(step, (first[0].float(), first[1].float()), limits, width)
