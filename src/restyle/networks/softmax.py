"""The decoder's output layer, which is most of the arithmetic unless it is narrowed or sampled."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from restyle.data.vocabulary import END, SPECIALS


@dataclass(frozen=True)
class Shortlist:
    """The words that one training step can predict."""

    words: Tensor  # (candidates,) their numbers in the vocabulary
    place: Tensor  # (vocabulary,) each candidate's place in `words`
    weight: Tensor  # (candidates, features)
    bias: Tensor  # (candidates,)
    # (candidates,) log of how many words each stands for, so that the softmax's denominator is unbiased.
    correction: Tensor


def shortlist(weight: Tensor, bias: Tensor, needed: Tensor, sampled: int | None) -> Shortlist:
    """The `needed` words, the `sampled` commonest and as many at random. With None, the whole vocabulary.

    Padding and the start symbol are never candidates.
    """
    size = len(bias)
    certain = torch.zeros(size, dtype=torch.bool, device=bias.device)
    certain[needed] = True
    certain[: size if sampled is None else len(SPECIALS) + sampled] = True
    [others] = torch.nonzero(~certain, as_tuple=True)
    certain[:END] = False
    drawn = others[torch.randperm(len(others), device=bias.device)[:sampled]]
    words = torch.cat([torch.nonzero(certain)[:, 0], drawn])
    correction = bias.new_zeros(len(words))
    if len(drawn):
        correction[-len(drawn) :] = math.log(len(others) / len(drawn))
    place = torch.zeros(size, dtype=torch.long, device=bias.device)
    place[words] = torch.arange(len(words), device=bias.device)
    return Shortlist(words, place, nn.functional.embedding(words, weight), bias[words], correction)
