"""Kim's (2014) convolutional classifier for two classes, and generated sentences as it reads them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import torch
from torch import Tensor, nn
from torch.nn.functional import conv1d, pad

from restyle.data.batches import Batch
from restyle.data.tokens import END, UNKNOWN
from restyle.networks.devices import aligned, autocast_dtype, send, take, times
from restyle.networks.layers import WORD_VECTOR_RANGE, glorot_, glorot_bias_
from restyle.networks.settings import ClassifierSettings


class _EmbedHard(torch.autograd.Function):
    """Looks up `table[chosen]`, with the gradients of `(one_hot(chosen) + p - p.detach()) @ table`."""

    @staticmethod
    def forward(ctx: Any, table: Tensor, chosen: Tensor, probabilities: Tensor) -> Tensor:
        ctx.save_for_backward(table, chosen)
        return table[chosen]

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        table, chosen = ctx.saved_tensors
        [gradient] = gradients
        d_table = torch.zeros_like(table).index_add_(0, chosen, gradient) if ctx.needs_input_grad[0] else None
        return d_table, None, gradient @ table.t()


@dataclass(frozen=True)
class PackedSample:
    """Generated sentences, as a flat list of their words, through which a gradient can flow."""

    candidates: Tensor  # (candidates,) token ids, on the CPU
    chosen: Tensor  # (words,) places in `candidates`
    probabilities: Tensor  # (words, candidates)
    rows: Tensor  # (words,) each word's sentence, on the CPU
    positions: Tensor  # (words,) its position there, on the CPU
    limits: Tensor  # (batch,) the most words in each sentence, on the CPU
    width: int  # the most positions in a sentence
    soft: bool  # each word is the mixture that `probabilities` gives, and not the chosen one

    @cached_property
    def lengths(self) -> Tensor:
        """The words in each sentence: up to its limit, or in a hard one before its first end symbol."""
        device = self.chosen.device
        if self.soft:
            return send(self.limits, device)
        ends = torch.where(self.chosen == END, send(self.positions, device), self.width)
        return send(self.limits, device).scatter_reduce(0, send(self.rows, device), ends, "amin")

    def select(self, rows: Tensor) -> Self:
        """Keep only the sentences at `rows` (count,), which is on the CPU."""
        new_rows = torch.full_like(self.limits, -1).index_put_((rows,), torch.arange(len(rows)))
        renumbered = new_rows[self.rows]
        [words] = torch.nonzero(renumbered >= 0, as_tuple=True)
        return replace(
            self,
            chosen=take(self.chosen, words),
            probabilities=take(self.probabilities, words),
            rows=renumbered[words],
            positions=self.positions[words],
            limits=self.limits[rows],
        )

    def embed(self, table: Tensor) -> Tensor:
        """Look the words up in a table (vocabulary, width), and pad them to (batch, time, width)."""
        table = take(table, self.candidates)
        if self.soft:
            dtype = autocast_dtype(table)
            vectors = times(self.probabilities.to(dtype), table.to(dtype))
        else:
            vectors = _EmbedHard.apply(table, self.chosen, self.probabilities)
        padded = vectors.new_zeros(len(self.limits) * self.width, table.shape[1])
        places = send(self.rows * self.width + self.positions, table.device)
        return padded.index_copy(0, places, vectors).unflatten(0, (-1, self.width))


@dataclass(frozen=True)
class PaddedSample:
    """Generated sentences of one width, with the methods of a `PackedSample`."""

    candidates: Tensor  # (candidates,) token ids
    mixtures: Tensor  # (time, generated, candidates) each word, one-hot in a hard sample
    rows: Tensor  # (batch,) the selected sentences' places in `mixtures`, which is too large to copy
    lengths: Tensor  # (batch,)

    @classmethod
    def of(cls, candidates: Tensor, chosen: Tensor, mixtures: Tensor, limits: Tensor, soft: bool) -> Self:
        """End each sentence at its limit, or a hard one at the first end symbol in `chosen` (time, batch)."""
        device = mixtures.device
        lengths = send(limits, device)
        if not soft:
            lengths = lengths.minimum(((chosen == END).cumsum(0) == 0).sum(0))
        return cls(candidates, mixtures, torch.arange(len(limits), device=device), lengths)

    def select(self, rows: Tensor) -> Self:
        return replace(self, rows=take(self.rows, rows), lengths=take(self.lengths, rows))

    def embed(self, table: Tensor) -> Tensor:
        vectors = self.mixtures @ aligned(take(table, self.candidates).to(self.mixtures.dtype))
        return take(vectors.transpose(0, 1), self.rows)[..., : table.shape[1]].to(table.dtype)


Sample = PackedSample | PaddedSample


class TextCnn(nn.Module):
    def __init__(self, vocabulary_size: int, settings: ClassifierSettings) -> None:
        super().__init__()
        self.word_dropout = settings.word_dropout
        self.embedding = nn.Embedding(vocabulary_size, settings.embedding_size)
        # Small, so that a word that training never showed says next to nothing.
        nn.init.normal_(self.embedding.weight, std=0.02)
        self.convolutions = nn.ModuleList(
            nn.Conv1d(settings.embedding_size, settings.filters, width) for width in settings.widths
        )
        self.widths = settings.widths
        self.dropout = nn.Dropout(settings.dropout)
        self.output = nn.Linear(settings.filters * len(settings.widths), 1)

    def glorot_(self) -> None:
        """Draw the weights anew, as the DAST authors do. Their convolutions have one channel."""
        nn.init.uniform_(self.embedding.weight, -WORD_VECTOR_RANGE, WORD_VECTOR_RANGE)
        for name, weight in self.convolutions.named_parameters():
            if name.endswith("bias"):
                glorot_bias_(weight)
            else:
                glorot_(weight, weight[0].numel(), weight.numel())
        glorot_(self.output.weight, self.output.in_features, 1)
        glorot_bias_(self.output.bias)

    def forward(self, sentences: Batch | Sample) -> Tensor:
        """Return the log odds of the second class, (batch,). Padding changes nothing."""
        if isinstance(sentences, Sample):
            return self.classify(sentences.embed(self.embedding.weight), sentences.lengths)
        words, device = sentences.words, self.output.weight.device
        if self.training and self.word_dropout:
            words = words.masked_fill(torch.rand_like(words, dtype=torch.float) < self.word_dropout, UNKNOWN)
        return self.classify(self.embedding(send(words, device)), send(sentences.lengths, device))

    def classify(self, vectors: Tensor, lengths: Tensor) -> Tensor:
        """Return the log odds for sentences that are given as word vectors (batch, time, width)."""
        positions, lengths = torch.arange(vectors.shape[1], device=vectors.device), lengths[:, None, None]
        vectors = vectors.transpose(1, 2) * (positions < lengths)
        # A window starts at each word. An empty sentence has one window, of zeros.
        outside = torch.where(positions < lengths.clamp(min=1), 0.0, -torch.inf)
        features = nn.functional.leaky_relu(self._pooled(vectors, outside))
        return self.output(self.dropout(features))[:, 0].float()

    def _pooled(self, vectors: Tensor, outside: Tensor) -> Tensor:
        """Return each filter's largest value. A GPU, where few kernels are fastest, has one convolution."""
        layers = list(zip(self.widths, self.convolutions, strict=True))
        if not vectors.is_cuda:
            found = (layer(pad(vectors, (0, width - 1))) + outside for width, layer in layers)
            return torch.cat([each.max(2).values for each in found], 1)
        widest = max(self.widths)
        weight = torch.cat(
            [pad(layer.get_parameter("weight"), (0, widest - width)) for width, layer in layers]
        )
        bias = torch.cat([layer.get_parameter("bias") for _, layer in layers])
        return (conv1d(pad(vectors, (0, widest - 1)), weight, bias) + outside).amax(2)

    def loss(self, sentences: Batch | Sample, labels: Tensor) -> Tensor:
        """Return the mean of -log P(label | sentence)."""
        logits = self(sentences)
        return nn.functional.binary_cross_entropy_with_logits(logits, send(labels.float(), logits.device))
