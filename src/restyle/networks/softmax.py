"""The decoder's output layer, which is most of the arithmetic unless it is narrowed or sampled."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import pad

from restyle.networks.devices import send, take
from restyle.networks.output_loss import output_losses
from restyle.text.symbols import END, SPECIALS

# Matrix libraries build and cache a kernel for each shape, so shortlists come in few sizes.
SIZE_STEP = 64
BLOCK = 128


@dataclass(frozen=True)
class Shortlist:
    """The words that one training step reads and predicts. The special symbols keep their numbers."""

    words: Tensor  # (candidates,) their numbers in the vocabulary, on the CPU
    place: Tensor  # (vocabulary,) each candidate's place in `words`, on the CPU
    vectors: Tensor  # (candidates, embedding)
    weight: Tensor  # (candidates, features)
    bias: Tensor  # (candidates,)
    # (candidates,) log of how many words each stands for, so that the softmax's denominator is unbiased.
    correction: Tensor


def draw_candidates(size: int, needed: Tensor, sampled: int) -> tuple[Tensor, Tensor]:
    """The `needed` words, the `sampled` commonest and at least as many at random; and their corrections."""
    certain = torch.arange(size) < len(SPECIALS) + sampled
    certain[needed] = True
    kept, others = torch.nonzero(certain)[:, 0], torch.nonzero(~certain)[:, 0]
    drawn = others[torch.randperm(len(others))[: sampled + -(len(kept) + sampled) % SIZE_STEP]]
    correction = torch.zeros(len(kept) + len(drawn))
    if len(drawn):
        correction[len(kept) :] = math.log(len(others) / len(drawn))
    return torch.cat([kept, drawn]), correction


def only_words(bias: Tensor) -> Tensor:
    """The bias with which padding and the start symbol are never predicted."""
    return bias.masked_fill(torch.arange(len(bias), device=bias.device) < END, -torch.inf)


def log_frequencies(sentences: Iterable[list[int]], size: int) -> Tensor:
    """A first output bias, which spares a short training the steps that only learn which words are common."""
    symbols = torch.tensor([symbol for words in sentences for symbol in (*words, END)])
    return (symbols.bincount(minlength=size) + 1).log().log_softmax(0)


def likeliest(logits: Tensor) -> Tensor:
    """`logits.argmax(1)`. On the CPU, NumPy's is vectorised and PyTorch's is not."""
    return torch.from_numpy(logits.numpy().argmax(1)) if logits.is_cpu else logits.argmax(1)


def word_chooser(table: Tensor, bias: Tensor) -> Callable[[Tensor], Tensor]:
    """A function from features (rows, width) to each row's likeliest word or end symbol.

    The bias joins the table as one more column, which spares a pass over all the logits. A maximum is quicker
    to find than its place, so the place is looked for only within the best block of words.
    """
    # Copies of the last word fill the last block.
    words = torch.arange(END, len(table) + -(len(table) - END) % BLOCK, device=table.device).clamp(
        max=len(table) - 1
    )
    joined = torch.cat([table, bias[:, None]], 1).index_select(0, words)

    def choose(features: Tensor) -> Tensor:
        logits = (joined @ pad(features.t(), (0, 0, 0, 1), value=1)).unflatten(0, (-1, BLOCK))
        blocks, rows = logits.amax(1).argmax(0), torch.arange(len(features), device=features.device)
        return words[blocks * BLOCK + logits[blocks, :, rows].argmax(1)]

    return choose


def draw(probabilities: Tensor, points: Tensor) -> Tensor:
    """A column of each row, given uniform `points` (rows, 1). `torch.multinomial` needs one for each cell."""
    cumulative = probabilities.cumsum(1)
    return (cumulative < (1 - points) * cumulative[:, -1:]).sum(1)


def word_losses(features: Tensor, table: Tensor, bias: Tensor, wanted: Tensor, sampled: int | None) -> Tensor:
    """-log p of the `wanted` words (words,), which are on the CPU, over all words or a sample of them."""
    bias = only_words(bias)
    if sampled:
        words, correction = draw_candidates(len(table), wanted, sampled)
        wanted = torch.zeros(len(table), dtype=torch.long).index_put_((words,), torch.arange(len(words)))[
            wanted
        ]
        table, bias = take(table, words), take(bias, words) + send(correction, bias.device)
    return output_losses(features, table, bias, send(wanted, bias.device))
