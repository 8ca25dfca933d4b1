"""The output layer and its cross-entropy as one operation, which keeps one table of (words, candidates)."""

from typing import Any

import torch
from torch import Tensor

from restyle.networks.products import product_type, times, weight_gradient


def output_losses(features: Tensor, weight: Tensor, bias: Tensor, wanted: Tensor) -> Tensor:
    """-log p of the `wanted` candidates (words,), under the softmax of `linear(features, weight, bias)`."""
    return _OutputLosses.apply(features, weight, bias, wanted)


class _OutputLosses(torch.autograd.Function):
    """Autograd makes four such tables. Here the logits turn into their own gradient where they lie.

    The products follow autocast, and the softmax has the bias's type.
    """

    @staticmethod
    def forward(ctx: Any, features: Tensor, weight: Tensor, bias: Tensor, wanted: Tensor) -> Tensor:
        fast, places = product_type(weight), wanted[:, None]
        features, weight = features.to(fast), weight.to(fast)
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
