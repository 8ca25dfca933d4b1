"""A style classifier whose log odds are a sum over words, so that it can say where a style lies."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from restyle.data.batches import Batch, for_each
from restyle.data.vocabulary import PAD, UNKNOWN
from restyle.methods.editor.settings import GuideSettings
from restyle.networks.devices import send
from restyle.networks.dropout import Dropout

# The words that a filter reads before and after its own. A negation comes first.
BEFORE, AFTER = 3, 1


def style_chance(odds: float) -> float:
    """From log odds. A guide is surer than it is right, so they are halved."""
    return (1 + math.tanh(odds / 4)) / 2


class _Member(nn.Module):
    def __init__(self, vocabulary_size: int, settings: GuideSettings) -> None:
        super().__init__()
        self.word_dropout = settings.word_dropout
        self.embedding = nn.Embedding(vocabulary_size, settings.embedding_size)
        nn.init.normal_(self.embedding.weight, std=0.02)
        self.dropout = Dropout(settings.dropout)
        self.filters = nn.Linear((BEFORE + 1 + AFTER) * settings.embedding_size, settings.filters)
        self.output = nn.Linear(settings.filters, 1)

    def forward(self, words: Tensor) -> Tensor:
        inside = words != PAD
        if self.training:
            words = words.masked_fill(torch.rand_like(words, dtype=torch.float) < self.word_dropout, UNKNOWN)
        vectors = nn.functional.pad(
            self.dropout(self.embedding(words)) * inside[:, :, None], (0, 0, BEFORE, AFTER)
        )
        windows = torch.cat(
            [vectors[:, shift : shift + words.shape[1]] for shift in range(BEFORE + 1 + AFTER)], 2
        )
        return self.output(self.filters(windows).relu())[:, :, 0].float() * inside


class Guide(nn.Module):
    polarity: Tensor
    """(vocabulary,) each word's log odds of the second style, from counts."""

    def __init__(self, vocabulary_size: int, settings: GuideSettings) -> None:
        super().__init__()
        self.counts = settings.counts
        self.members = nn.ModuleList(_Member(vocabulary_size, settings) for _ in range(settings.members))
        self.register_buffer("polarity", torch.zeros(vocabulary_size))

    def loss(self, batch: Batch) -> Tensor:
        """Each member learns alone."""
        words, styles = (send(each, self.polarity.device) for each in (batch.words, batch.styles.float()))
        logits = torch.stack([member(words).sum(1) for member in self.members])
        return nn.functional.binary_cross_entropy_with_logits(logits, styles.expand_as(logits))

    def evidence(self, words: Tensor) -> Tensor:
        """Each word's part (batch, time) of the log odds of the second style. Padding has none."""
        words = send(words, self.polarity.device)
        learnt = torch.stack([member(words) for member in self.members]).mean(0)
        return torch.lerp(learnt, self.polarity[words], self.counts)

    @torch.no_grad()
    def odds(self, sentences: Sequence[list[int]], styles: Sequence[int]) -> list[float]:
        """The log odds that each sentence has its style."""
        spelt = [words or [PAD] for words in sentences]
        second = for_each(lambda batch: self.evidence(batch.words).sum(1), spelt)
        return [odds if style else -odds for odds, style in zip(second, styles, strict=True)]
