"""The decoder's output layer, which is most of the arithmetic unless it is narrowed or sampled."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any, Self

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, linear, pad

from restyle.data.batches import Example
from restyle.data.tokens import END, PAD, SPECIALS, START
from restyle.networks.devices import aligned, autocast_dtype, send, take, times, weight_gradient

# Matrix libraries build and cache a kernel for each shape, so shortlists come in multiples of this size.
SIZE_STEP = 64
# Greedy decoding looks for the likeliest word in blocks of this many.
BLOCK = 128


class _OutputLosses(torch.autograd.Function):
    """The output layer and its cross-entropy in one table (words, candidates), where autograd makes four.

    The logits become their gradient in place. Products follow autocast, and the softmax has the bias's type.
    """

    @staticmethod
    def forward(ctx: Any, features: Tensor, weight: Tensor, bias: Tensor, wanted: Tensor) -> Tensor:
        dtype, places = autocast_dtype(weight), wanted[:, None]
        features, weight = features.to(dtype), weight.to(dtype)
        table = times(features, weight.t()).to(bias.dtype).add_(bias)
        below_the_best = table.amax(1) - table.gather(1, places)[:, 0]
        torch.softmax(table, 1, out=table)
        # The wanted word's probability may have underflowed. That of the likeliest cannot.
        losses = below_the_best - table.amax(1).log()
        table.scatter_(1, places, table.gather(1, places) - 1)
        ctx.save_for_backward(features, weight, table)
        return losses

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        features, weight, table = ctx.saved_tensors
        # Each word's factor goes on the narrow side of a product.
        factors, d_logits = gradients[0][:, None], table.to(weight.dtype)
        d_weight = weight_gradient(d_logits, (features * factors).to(weight.dtype))
        return times(d_logits, weight).mul_(factors), d_weight, gradients[0] @ table, None


def output_losses(features: Tensor, weight: Tensor, bias: Tensor, wanted: Tensor) -> Tensor:
    """Return -log p of the `wanted` candidates (words,) under the logits `linear(features, weight, bias)`."""
    return _OutputLosses.apply(features, weight, bias, wanted)


@dataclass(frozen=True)
class Shortlist:
    """The words that one training step reads and predicts. The special symbols keep their token ids."""

    words: Tensor  # (candidates,) their token ids, where the batch lies
    place: Tensor  # (vocabulary,) each candidate's place in `words`, where the batch lies
    vectors: Tensor  # (candidates, embedding)
    weight: Tensor  # (candidates, features)
    bias: Tensor  # (candidates,)
    # (candidates,) log of how many words each stands for, so that the softmax's denominator is unbiased.
    correction: Tensor

    def aligned(self) -> Self:
        """Suit the sizes to a GPU, with candidates that are never predicted and features of weight zero."""
        return replace(
            self,
            words=aligned(self.words, value=PAD),
            vectors=pad(self.vectors, (0, 0, 0, len(aligned(self.words)) - len(self.words))),
            weight=aligned(self.weight.to(autocast_dtype(self.weight)), 2),
            bias=aligned(self.bias, value=-torch.inf),
            correction=aligned(self.correction),
        )

    def logits(self, features: Tensor) -> Tensor:
        """Score every candidate, without its bias."""
        missing = self.weight.shape[1] - features.shape[-1]
        return linear(pad(features.to(autocast_dtype(self.weight)), (0, missing)), self.weight)


def draw_candidates(size: int, needed: Tensor, sampled: int) -> tuple[Tensor, Tensor, Tensor]:
    """Choose the `needed` words, the `sampled` commonest, and at least as many at random.

    Returns the `words`, `place` and `correction` of a `Shortlist`.
    """
    certain = torch.arange(size) < len(SPECIALS) + sampled
    certain[needed] = True
    kept, others = torch.nonzero(certain)[:, 0], torch.nonzero(~certain)[:, 0]
    drawn = others[torch.randperm(len(others))[: sampled + -(len(kept) + sampled) % SIZE_STEP]]
    correction = torch.zeros(len(kept) + len(drawn))
    if len(drawn):
        correction[len(kept) :] = math.log(len(others) / len(drawn))
    words = torch.cat([kept, drawn])
    place = torch.zeros(size, dtype=torch.long).index_put_((words,), torch.arange(len(words)))
    return words, place, correction


def draw_padded_candidates(size: int, needed: Tensor, sampled: int) -> tuple[Tensor, Tensor, Tensor]:
    """Do what `draw_candidates` does, in fixed shapes and on the device of the `needed` words.

    The list is as long as it could ever be. The words that only fill it have a correction of -inf.
    """
    places = torch.arange(size, device=needed.device)
    certain = (places < len(SPECIALS) + sampled).index_fill_(0, needed, True)
    order = torch.rand(size, device=needed.device).masked_fill(certain, -1).argsort(stable=True)
    kept = certain.sum()
    total = (kept + sampled + -(kept + sampled) % SIZE_STEP).clamp(max=size)
    correction = ((size - kept) / (total - kept)).log().masked_fill(places < kept, 0)
    most = len(SPECIALS) + len(needed) + 2 * sampled + SIZE_STEP
    return order[:most], order.argsort(), correction.masked_fill(places >= total, -torch.inf)[:most]


def only_words(bias: Tensor) -> Tensor:
    """Mask an output bias, so that padding and the start symbol are never predicted."""
    return bias.masked_fill(torch.arange(len(bias), device=bias.device) < END, -torch.inf)


def log_frequencies(sentences: Iterable[list[int]], size: int) -> Tensor:
    """Return a first output bias, which spares training the steps that only learn which words are common."""
    symbols = torch.tensor([symbol for words in sentences for symbol in (*words, END)])
    return (symbols.bincount(minlength=size) + 1).log().log_softmax(0)


def init_output_bias(bias: Tensor, examples: Iterable[Example], style: int | None = None) -> None:
    """Set a bias to the `log_frequencies` of the examples, or of those in one style."""
    sentences = (words for words, label, _ in examples if style in (None, label))
    bias.data.copy_(log_frequencies(sentences, len(bias)))


def word_chooser(table: Tensor, bias: Tensor) -> Callable[[Tensor], Tensor]:
    """Make a function from features (rows, width) to each row's likeliest word or end symbol.

    On a CPU the bias joins the table as one more column, which spares a pass over all the logits. A maximum
    is quicker to find than its place, so the place is looked for only within the best block of words.
    On a GPU the fewest kernels are the fastest.
    """
    if table.is_cuda:
        masked = only_words(bias)
        return lambda features: linear(features, table, masked).argmax(1)
    # Copies of the last word fill the last block.
    words = torch.arange(END, len(table) + -(len(table) - END) % BLOCK, device=table.device)
    words = words.clamp(max=len(table) - 1)
    joined = torch.cat([table, bias[:, None]], 1).index_select(0, words)

    def choose(features: Tensor) -> Tensor:
        logits = (joined @ pad(features.t(), (0, 0, 0, 1), value=1)).unflatten(0, (-1, BLOCK))
        blocks, rows = logits.amax(1).argmax(0), torch.arange(len(features), device=features.device)
        return words[blocks * BLOCK + logits[blocks, :, rows].argmax(1)]

    return choose


def sample_words(
    logits: Tensor, temperature: float, uniform: Tensor | None, soft: bool
) -> tuple[Tensor, Tensor]:
    """Choose a word for each row, and return it with the softmax that carries its gradient.

    Without `uniform` numbers the word is the likeliest. A hard sample takes one number for each row, where
    `torch.multinomial` draws one for each logit. A `soft` sample does take that many, as Gumbel noise.
    """
    logits = logits.to(torch.promote_types(logits.dtype, torch.float32))
    if uniform is not None and soft:
        logits = logits - (-uniform.log()).log()
    probabilities = (logits if temperature == 1 else logits / temperature).softmax(1)
    if uniform is None or soft:
        # On the CPU, NumPy's argmax is vectorised and PyTorch's is not.
        best = torch.from_numpy(logits.detach().numpy().argmax(1)) if logits.is_cpu else logits.argmax(1)
        return best, probabilities
    cumulative = (probabilities if temperature == 1 else logits.softmax(1)).cumsum(1)
    return (cumulative < (1 - uniform) * cumulative[:, -1:]).sum(1), probabilities


def straight_through(chosen: Tensor, softmax: Tensor) -> Tensor:
    """Return the `chosen` words one-hot, with the gradient of the `softmax` that each came from."""
    one_hot = chosen[..., None] == torch.arange(softmax.shape[-1], device=softmax.device)
    return one_hot + (softmax - softmax.detach())


def biased_losses(logits: Tensor, bias: Tensor, wanted: Tensor) -> Tensor:
    """Return -log p of the `wanted` candidates (words,) under `logits + bias`, by plain autograd."""
    return cross_entropy(logits + bias, wanted, reduction="none")


def shifted(words: Tensor) -> tuple[Tensor, Tensor]:
    """Return what a decoder reads and what it must predict, each (batch, time + 1), for padded sentences."""
    wanted = pad(words, (0, 1), value=PAD)
    return pad(words, (1, 0), value=START), wanted.masked_fill(wanted == PAD, END)


def word_losses(features: Tensor, table: Tensor, bias: Tensor, wanted: Tensor, sampled: int | None) -> Tensor:
    """Return -log p of the `wanted` token ids (words,), which are on the CPU. The softmax may be sampled."""
    bias = only_words(bias)
    if sampled:
        words, place, correction = draw_candidates(len(table), wanted, sampled)
        wanted = place[wanted]
        table, bias = take(table, words), take(bias, words) + send(correction, bias.device)
    return output_losses(features, table, bias, send(wanted, bias.device))


@dataclass(frozen=True)
class TeacherForcing:
    """A padded batch for teacher forcing. The output layer, which is most of the work, skips the padding."""

    inputs: Tensor  # (batch, time) the start symbol, then all wanted symbols but the last
    wanted: Tensor  # (words,)
    places: Tensor  # (words,) in the flattened `inputs`, on the CPU

    @classmethod
    def of(cls, symbols: Tensor, device: torch.device) -> Self:
        """Force exactly these `symbols` (batch, time), which are padded and on the CPU."""
        [places] = torch.nonzero(symbols.flatten() != PAD, as_tuple=True)
        inputs = pad(symbols, (1, 0), value=START)[:, :-1]
        return cls(send(inputs.contiguous(), device), send(symbols.flatten()[places], device), places)

    @classmethod
    def to_the_end(cls, words: Tensor, device: torch.device) -> Self:
        """Force these `words` and then an end symbol."""
        lengths = (words != PAD).sum(1, keepdim=True)
        return cls.of(pad(words, (0, 1), value=PAD).scatter(1, lengths, END), device)

    @property
    def rows(self) -> Tensor:
        """Each wanted symbol's sentence, on the CPU."""
        return self.places // self.inputs.shape[1]

    def select(self, values: Tensor) -> Tensor:
        """Drop the padding, from (batch, time, width) to (words, width)."""
        return take(values.flatten(0, 1), self.places)

    def log_probabilities(self, logits: Tensor) -> Tensor:
        """Turn `logits` (words, vocabulary) into log p of each symbol: (batch, time), 0 at padding."""
        each = -cross_entropy(logits.float(), self.wanted, reduction="none")
        padded = each.new_zeros(self.inputs.numel()).index_copy(0, send(self.places, each.device), each)
        return padded.view(self.inputs.shape)
