"""The output layer and its cross-entropy as one operation, which keeps one table of (words, candidates)."""

from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, linear

from restyle.networks.devices import product_type


def output_losses(features: Tensor, weight: Tensor, bias: Tensor, wanted: Tensor) -> Tensor:
    """-log p of the `wanted` candidates (words,), under the softmax of `linear(features, weight, bias)`."""
    if product_type(weight) != weight.dtype:
        # CUDA's autocast would leave this softmax in bf16.
        return cross_entropy(linear(features, weight, bias).float(), wanted, reduction="none")
    return _OutputLosses.apply(features, weight, bias, wanted)


class _OutputLosses(torch.autograd.Function):
    """Autograd makes four such tables. Here the logits turn into their own gradient where they lie."""

    @staticmethod
    def forward(ctx: Any, features: Tensor, weight: Tensor, bias: Tensor, wanted: Tensor) -> Tensor:
        table, places = linear(features, weight, bias), wanted[:, None]
        below_the_best = table.amax(1) - table.gather(1, places)[:, 0]
        torch.softmax(table, 1, out=table)
        # The wanted word's probability may have underflowed. That of the likeliest cannot.
        losses = below_the_best - table.amax(1).log()
        table.scatter_(1, places, table.gather(1, places) - 1)
        ctx.save_for_backward(features, weight, table)
        return losses

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        features, weight, d_logits = ctx.saved_tensors
        # Each word's factor goes on the narrow side of a product.
        factors = gradients[0][:, None]
        d_weight = d_logits.t() @ (features * factors)
        return (d_logits @ weight).mul_(factors), d_weight, gradients[0] @ d_logits, None
