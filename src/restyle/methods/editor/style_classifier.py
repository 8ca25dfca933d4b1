"""A style classifier whose log odds are a sum over words, so that it can say where a style lies."""

import math
from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn

from restyle.data.batches import Batch, for_each
from restyle.methods.editor.settings import StyleClassifierSettings
from restyle.networks.devices import send, take
from restyle.networks.dropout import Dropout
from restyle.text.symbols import PAD, UNKNOWN

# The words that a filter reads before and after its own. A negation comes first.
BEFORE, AFTER = 3, 1
WINDOW = BEFORE + 1 + AFTER


def style_chance(odds: float) -> float:
    """From log odds. A style classifier is surer than it is right, so they are halved."""
    return (1 + math.tanh(odds / 4)) / 2


class _Member(nn.Module):
    def __init__(self, vocabulary_size: int, settings: StyleClassifierSettings) -> None:
        super().__init__()
        self.word_dropout = settings.word_dropout
        self.embedding = nn.Embedding(vocabulary_size, settings.embedding_size)
        nn.init.normal_(self.embedding.weight, std=0.02)
        self.dropout = Dropout(settings.dropout)
        self.filters = nn.Linear(WINDOW * settings.embedding_size, settings.filters)
        self.output = nn.Linear(settings.filters, 1)

    def forward(self, words: Tensor) -> Tensor:
        inside = words != PAD
        if self.training:
            words = words.masked_fill(torch.rand_like(words, dtype=torch.float) < self.word_dropout, UNKNOWN)
        vectors = nn.functional.pad(
            self.dropout(self.embedding(words)) * inside[:, :, None], (0, 0, BEFORE, AFTER)
        )
        windows = torch.cat([vectors[:, shift : shift + words.shape[1]] for shift in range(WINDOW)], 2)
        return self.output(self.filters(windows).relu())[:, :, 0].float() * inside

    def contributions(self) -> Tensor:
        """What a word adds to the filters' inputs from each place: (vocabulary, window, filters)."""
        by_place = self.filters.weight.unflatten(1, (WINDOW, -1))
        table = torch.einsum("ve,fwe->vwf", self.embedding.weight, by_place)
        table[PAD] = 0
        table[:, BEFORE] += self.filters.bias
        return table


class StyleClassifier(nn.Module):
    polarity: Tensor
    """(vocabulary,) each word's log odds of the second style, from counts."""

    def __init__(self, vocabulary_size: int, settings: StyleClassifierSettings) -> None:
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
    def tabulated(self) -> Callable[[Tensor], Tensor]:
        """`evidence` for a search, which reads very many sentences while the weights stay as they are.

        What each word adds to the filters from each place of a window is looked up instead of multiplied.
        """
        members = [member for member in self.members if isinstance(member, _Member)]
        table = torch.cat([member.contributions() for member in members], 2).flatten(0, 1)
        weights = torch.cat([member.output.weight[0] for member in members]) / len(members)
        bias = torch.cat([member.output.bias for member in members]).mean()

        def evidence(words: Tensor) -> Tensor:
            inside = words != PAD
            windows = nn.functional.pad(words, (BEFORE, AFTER), value=PAD).unfold(1, WINDOW, 1)[inside]
            rows = send(windows * WINDOW + torch.arange(WINDOW), table.device)
            learnt = nn.functional.embedding_bag(rows, table, mode="sum").relu_() @ weights + bias
            each = torch.lerp(learnt, take(self.polarity, words[inside]), self.counts)
            return torch.zeros(words.shape).masked_scatter(inside, each.cpu())

        return evidence

    @torch.no_grad()
    def odds(self, sentences: Sequence[list[int]], styles: Sequence[int]) -> list[float]:
        """The log odds that each sentence has its style."""
        spelt = [words or [PAD] for words in sentences]
        second = for_each(lambda batch: self.evidence(batch.words).sum(1), spelt)
        return [odds if style else -odds for odds, style in zip(second, styles, strict=True)]
