"""Sentences as tensors, and the order in which training sees them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, is_dataclass
from typing import Any, Generic, Self, TypeVar

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from restyle.data.corpus import Corpus
from restyle.data.tokens import PAD
from restyle.data.vocabulary import Vocabulary

TARGET, SOURCE = 0, 1

# A sentence's token ids, style and domain.
Example = tuple[list[int], int, int]
# The same, and the token ids of its rewrite in the other style.
Pair = tuple[list[int], int, int, list[int]]
ItemT = TypeVar("ItemT", Example, Pair)


def padded(sentences: Sequence[list[int]]) -> Tensor:
    """Pad lists of token ids into a tensor of the shape (sentences, time)."""
    table = np.full((len(sentences), max(map(len, sentences))), PAD)
    for row, sentence in zip(table, sentences, strict=True):
        row[: len(sentence)] = sentence
    return torch.from_numpy(table)


def longest(examples: Iterable[Example | Pair]) -> int:
    """Count the words of the longest sentence or rewrite."""
    return max(len(part) for example in examples for part in example if isinstance(part, list))


def unpadded(words: Tensor) -> list[list[int]]:
    return [[word for word in row if word != PAD] for row in words.tolist()]


@dataclass(frozen=True)
class Batch:
    """Sentences from longest to shortest, so that those still running at any position are the first rows.

    A batch stays on the CPU. The networks send to their device what they need of it.
    """

    words: Tensor  # (batch, time) token ids, padded
    lengths: Tensor  # (batch,)
    styles: Tensor  # (batch,)
    domains: Tensor  # (batch,)

    @classmethod
    def of(cls, examples: Sequence[Example]) -> Self:
        words, styles, domains = zip(*sorted(examples, key=lambda example: -len(example[0])), strict=True)
        return cls(
            words=padded(words),
            lengths=torch.tensor([len(sentence) for sentence in words]),
            styles=torch.tensor(styles),
            domains=torch.tensor(domains),
        )

    def rows(self, domain: int) -> Tensor:
        return torch.nonzero(self.domains == domain)[:, 0]

    def of_each_style(self) -> list[tuple[int, Tensor]]:
        """List the styles in the batch, each with the indices of its rows."""
        return [
            (style, torch.nonzero(self.styles == style)[:, 0]) for style in sorted(set(self.styles.tolist()))
        ]

    def examples(self) -> list[Example]:
        columns = (each.tolist() for each in (self.words, self.lengths, self.styles, self.domains))
        return [
            (words[:length], style, domain) for words, length, style, domain in zip(*columns, strict=True)
        ]


@dataclass(frozen=True)
class FixedBatch(Batch):
    """A batch for a CUDA graph: it lies on the device, and its shapes are the same in every step."""

    by_domain: tuple[Tensor, ...]  # the rows of each domain

    def rows(self, domain: int) -> Tensor:
        return self.by_domain[domain]


@dataclass(frozen=True)
class PairBatch:
    inputs: Batch
    rewrites: Batch
    rows: Tensor  # (batch,) each rewrite's row in `inputs`

    @classmethod
    def of(cls, pairs: Sequence[Pair]) -> Self:
        pairs = sorted(pairs, key=lambda pair: -len(pair[0]))
        rows = sorted(range(len(pairs)), key=lambda row: -len(pairs[row][3]))
        rewrites = [(rewrite, 1 - style, domain) for _, style, domain, rewrite in pairs]
        return cls(Batch.of([pair[:3] for pair in pairs]), Batch.of(rewrites), torch.tensor(rows))


def fixed(drawn: Any, width: int, move: Callable[[Tensor], Tensor]) -> Any:
    """Pad a batch, a batch of pairs or a tuple of them to `width` words, and `move` each of its tensors."""
    if isinstance(drawn, Batch):
        if drawn.words.shape[1] > width:
            raise ValueError(f"A sentence has {drawn.words.shape[1]} words, and `graph_width` is {width}.")
        words = pad(drawn.words, (0, width - drawn.words.shape[1]), value=PAD)
        by_domain = move(drawn.rows(TARGET)), move(drawn.rows(SOURCE))
        return FixedBatch(
            move(words), move(drawn.lengths), move(drawn.styles), move(drawn.domains), by_domain
        )
    if isinstance(drawn, PairBatch):
        return PairBatch(
            fixed(drawn.inputs, width, move), fixed(drawn.rewrites, width, move), move(drawn.rows)
        )
    return tuple(fixed(each, width, move) for each in drawn)


def tensors_in(drawn: Any) -> list[Tensor]:
    """List the tensors in what `fixed` returns."""
    if isinstance(drawn, Tensor):
        return [drawn]
    parts = drawn if isinstance(drawn, tuple) else vars(drawn).values()
    return [tensor for part in parts for tensor in tensors_in(part)]


def target_sentences(drawn: object) -> int:
    """Count the target's sentences in a batch, or in a tuple or data class that holds batches."""
    if isinstance(drawn, Batch):
        return len(drawn.rows(TARGET))
    if isinstance(drawn, tuple):
        return sum(map(target_sentences, drawn))
    if is_dataclass(drawn):
        return sum(map(target_sentences, getattr(drawn, "__dict__", {}).values()))
    return 0


def encode(
    corpus: Corpus, vocabulary: Vocabulary, styles: Sequence[str], domain: int = TARGET
) -> list[Example]:
    return [(vocabulary.encode(text), styles.index(style), domain) for style, text in corpus]


def encode_source(corpus: Corpus, vocabulary: Vocabulary, styles: Sequence[str]) -> list[Example]:
    """Encode a source corpus. Styles are numbered as the target's if it shares those, else alphabetically."""
    theirs = sorted({sentence.style for sentence in corpus})
    return encode(corpus, vocabulary, styles if set(theirs) <= set(styles) else theirs, SOURCE)


def by_length(
    examples: Sequence[Example], size: int = 256, with_empty: bool = False
) -> Iterator[tuple[list[int], Batch]]:
    """Batch the examples, longest first, and yield each batch with its rows' indices in `examples`."""
    places = (place for place, (words, _, _) in enumerate(examples) if words or with_empty)
    order = sorted(places, key=lambda place: -len(examples[place][0]))
    for start in range(0, len(order), size):
        chosen = order[start : start + size]
        yield chosen, Batch.of([examples[place] for place in chosen])


def for_each(
    score: Callable[[Batch], Tensor], sentences: Sequence[list[int]], size: int = 256
) -> list[float]:
    """Score each sentence, empty ones too, with a function that scores a batch."""
    found: dict[int, float] = {}
    for places, batch in by_length([(words, 0, TARGET) for words in sentences], size, with_empty=True):
        found.update(zip(places, score(batch).tolist(), strict=True))
    return [found[place] for place in range(len(sentences))]


class Balanced(Generic[ItemT]):
    """Draws equally many sentences of each style and domain. Smaller groups repeat sooner.

    A draw depends on the seed and the step alone, so a resumed job sees what an unbroken one would.
    """

    def __init__(self, examples: Sequence[ItemT], size: int, seed: int) -> None:
        groups: dict[tuple[int, int], list[ItemT]] = {}
        for example in examples:
            groups.setdefault(example[1:3], []).append(example)
        self._groups: list[list[ItemT]] = [groups[key] for key in sorted(groups)]
        self._each = max(size // len(groups), 1)
        self._seed = seed
        self._orders: dict[int, tuple[int, list[int]]] = {}

    @property
    def longest(self) -> int:
        """The words in the longest sentence that it can draw."""
        return max(map(longest, self._groups))

    def draw(self, step: int) -> list[ItemT]:
        places = range(step * self._each, (step + 1) * self._each)
        return [self._draw(group, place) for group in range(len(self._groups)) for place in places]

    def _draw(self, group: int, place: int) -> ItemT:
        examples = self._groups[group]
        epoch, offset = divmod(place, len(examples))
        if group not in self._orders or self._orders[group][0] != epoch:
            order = np.random.default_rng([self._seed, group, epoch]).permutation(len(examples))
            self._orders[group] = epoch, order.tolist()
        return examples[self._orders[group][1][offset]]


class Sampler(Balanced[Example]):
    def __call__(self, step: int) -> Batch:
        return Batch.of(self.draw(step))
