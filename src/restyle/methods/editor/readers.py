"""Pretrained networks that read our word numbers, so that a trained one needs no tokeniser."""

from abc import ABC, abstractmethod
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from restyle.data.batches import Batch
from restyle.data.vocabulary import Vocabulary
from restyle.errors import RestyleError
from restyle.networks.devices import send, take
from restyle.networks.hub import load_network, load_tokeniser
from restyle.text.symbols import END, START, UNKNOWN

# A word is cut off after this many pieces.
PIECES = 8
NO_PIECE = -1


class Reader(nn.Module, ABC):
    """It has no network until it opens one."""

    network: Any
    own: nn.Parameter
    """(2, width) a vector for each style."""
    pieces: Tensor
    """(vocabulary, PIECES) each of our symbols in the network's numbers."""

    def __init__(self, vocabulary_size: int) -> None:
        super().__init__()
        self.register_buffer("pieces", torch.full((vocabulary_size, PIECES), NO_PIECE))

    def open(self, start: str | Path) -> None:
        self.network = load_network(start)
        self.own = nn.Parameter(torch.zeros(2, self.network.config.hidden_size))
        self.to(self.pieces.device)

    def fetch(self, start: str, vocabulary: Vocabulary) -> None:
        self.open(start)
        tokeniser = load_tokeniser(start)
        # Some tokenisers tell the start of a word by the space before it.
        spaced = [f" {symbol}" for symbol in vocabulary.symbols]
        table = tokeniser(spaced, add_special_tokens=False, split_special_tokens=True)["input_ids"]
        for symbol, piece in zip((START, END, UNKNOWN), self.specials(tokeniser), strict=True):
            if piece is None:
                raise RestyleError(f"{start} does not fit here: {self.__doc__}")
            table[symbol] = [piece]
        self.pieces.copy_(torch.tensor([(each + [NO_PIECE] * PIECES)[:PIECES] for each in table]))

    def layers(self) -> list[nn.Parameter]:
        """The pieces' vectors stay as they are, since a small corpus would move only some of them."""
        vectors = self.network.get_input_embeddings().weight
        return [parameter for parameter in self.network.parameters() if parameter is not vectors]

    def spell(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """The sentences' pieces (batch, time), as far as the network can read, and which are no padding."""
        table, rows = self.pieces.cpu(), []
        for words, _, _ in batch.examples():
            pieces = table[[START, *words, END]]
            rows.append(pieces[pieces != NO_PIECE][: self.network.config.max_position_embeddings - 2])
        spelt = send(pad_sequence(rows, batch_first=True, padding_value=NO_PIECE), self.pieces.device)
        return spelt.clamp(min=0), spelt != NO_PIECE

    @abstractmethod
    def specials(self, tokeniser: Any) -> tuple[int | None, int | None, int | None]:
        """The pieces for the start, the end and the unknown word. None if the model is of the wrong kind."""

    @abstractmethod
    def forward(self, batch: Batch) -> Tensor:
        """A score for each sentence in its style."""

    @abstractmethod
    def losses(self, batch: Batch) -> Tensor:
        """Of each sentence."""


class Classifier(Reader):
    """The classifier must be an encoder, such as BERT."""

    def specials(self, tokeniser: Any) -> tuple[int | None, int | None, int | None]:
        return tokeniser.cls_token_id, tokeniser.sep_token_id, tokeniser.unk_token_id

    def forward(self, batch: Batch) -> Tensor:
        """The log odds of each sentence's style."""
        pieces, inside = self.spell(batch)
        states = self.network(pieces, attention_mask=inside).last_hidden_state.float()
        means = (states * inside[:, :, None]).sum(1) / inside.sum(1, keepdim=True)
        return (means * (take(self.own, batch.styles) - take(self.own, 1 - batch.styles))).sum(1) / 2

    def losses(self, batch: Batch) -> Tensor:
        return -nn.functional.logsigmoid(self(batch))


class LanguageModel(Reader):
    """The language model must be a decoder that reads and writes with the same vectors, such as GPT-2."""

    def specials(self, tokeniser: Any) -> tuple[int | None, int | None, int | None]:
        fits = self.network.config.tie_word_embeddings and not self.network.config.is_encoder_decoder
        border = tokeniser.eos_token_id if fits and tokeniser.mask_token is None else None
        # Our corpora are in lower case, so a capital is free to stand for any unknown word.
        return border, border, tokeniser(" X", add_special_tokens=False)["input_ids"][0]

    @cached_property
    def _outputs(self) -> tuple[Tensor, Tensor]:
        """The pieces that our words have, in order, and their vectors."""
        known = self.pieces[self.pieces != NO_PIECE].unique()
        vectors = self.network.get_input_embeddings().weight.detach()[known]
        # Centring changes no probability. It keeps the logits near 0, where bf16 is fine enough.
        return known, vectors - vectors.mean(0)

    def forward(self, batch: Batch) -> Tensor:
        """log p of each sentence given its style, among those pieces."""
        (pieces, inside), embedding = self.spell(batch), self.network.get_input_embeddings()
        vectors = embedding(pieces[:, :-1]) + take(self.own, batch.styles)[:, None]
        states = self.network(inputs_embeds=vectors, use_cache=False).last_hidden_state
        (known, outputs), inside = (each.to(pieces.device) for each in self._outputs), inside[:, 1:]
        logits = nn.functional.linear(states[inside], outputs).float()
        wanted = torch.searchsorted(known, pieces[:, 1:][inside])
        losses = nn.functional.cross_entropy(logits, wanted, reduction="none")
        return -losses.new_zeros(inside.shape).masked_scatter(inside, losses).sum(1)

    def losses(self, batch: Batch) -> Tensor:
        return -self(batch)
