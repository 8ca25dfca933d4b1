"""A one-layer GRU over packed sequences."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence


class Gru(nn.Module):
    def __init__(self, input_size: int, size: int) -> None:
        super().__init__()
        self.size = size
        self.layer = nn.GRU(input_size, size)
        _, recurrent, input_bias, recurrent_bias = self._weights()
        with torch.no_grad():
            for gate in recurrent.chunk(3):
                nn.init.orthogonal_(gate)
            recurrent_bias.zero_()
            input_bias.zero_()
            # Reset and update gates start open, as in TensorFlow's cell, which the DAST authors used.
            input_bias[: 2 * size] = 1

    def _weights(self) -> list[Tensor]:
        return list(self.layer.parameters())

    def forward(self, inputs: Tensor, sizes: Tensor, state: Tensor) -> Tensor:
        """Packed inputs (words, input), the rows at each position (time,), and the first state (batch, size).

        Returns the packed states (words, size).
        """
        if inputs.is_cuda:
            return self.layer(PackedSequence(inputs, sizes), state[None].contiguous())[0].data
        weight, recurrent, bias, recurrent_bias = self._weights()
        projected = nn.functional.linear(inputs, weight, bias)
        return _Recurrence.apply(
            projected, state.to(recurrent.dtype), recurrent, recurrent_bias, sizes.tolist()
        )

    def step(self, inputs: Tensor, state: Tensor) -> Tensor:
        """One position: (batch, input) and (batch, size) to (batch, size)."""
        return torch.gru_cell(inputs, state, *self._weights())


class _Recurrence(torch.autograd.Function):
    """The GRU's loop with a hand-written backward pass.

    PyTorch's own on the CPU makes a full-size gradient for each position's slice, and one small product for
    each position's share of the weight gradient. Here that is one large product. Matrix products run in the
    type of `projected`, so they follow autocast, while the state keeps the weights' type.
    """

    @staticmethod
    def forward(
        ctx: Any, projected: Tensor, state: Tensor, weight: Tensor, bias: Tensor, sizes: list[int]
    ) -> Tensor:
        size, fast = state.shape[1], projected.dtype
        weight = weight.to(fast)
        transposed, bias = weight.t().contiguous(), bias.to(fast)
        states, before, proposals = (state.new_empty(len(projected), size) for _ in range(3))
        # Columns: reset gate, update gate, and the recurrent part of the proposal.
        gates = state.new_empty(len(projected), 3 * size)
        for x, gate, old, proposal, new in zip(
            *(tensor.split(sizes) for tensor in (projected, gates, before, proposals, states)), strict=True
        ):
            old.copy_(state[: len(x)])
            gate.copy_(torch.addmm(bias, old.to(fast), transposed))
            gate[:, : 2 * size].add_(x[:, : 2 * size]).sigmoid_()
            reset, update, recurrent = gate.chunk(3, 1)
            torch.addcmul(x[:, 2 * size :], reset, recurrent, out=proposal).tanh_()
            state = torch.lerp(proposal, old, update, out=new)
        ctx.save_for_backward(gates, before, proposals, weight)
        ctx.sizes = sizes
        return states

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        gates, before, proposals, weight = ctx.saved_tensors
        sizes, size, fast = ctx.sizes, before.shape[1], weight.dtype
        d_gates, d_proposals = torch.empty_like(gates), torch.empty_like(proposals)
        d_state = before.new_zeros(sizes[0], size)
        tensors = (gradients[0], gates, before, proposals, d_gates, d_proposals)
        for d_output, gate, old, proposal, d_gate, d_proposal in reversed(
            list(zip(*(tensor.split(sizes) for tensor in tensors), strict=True))
        ):
            d_new = d_state[: len(old)].add_(d_output)
            reset, update, recurrent = gate.chunk(3, 1)
            d_reset, d_update, d_recurrent = d_gate.chunk(3, 1)
            torch.ops.aten.tanh_backward(d_new * (1 - update), proposal, grad_input=d_proposal)
            torch.ops.aten.sigmoid_backward(d_new * (old - proposal), update, grad_input=d_update)
            torch.ops.aten.sigmoid_backward(d_proposal * recurrent, reset, grad_input=d_reset)
            torch.mul(d_proposal, reset, out=d_recurrent)
            d_new.mul_(update).add_(d_gate.to(fast) @ weight)
        d_weight, d_bias = d_gates.to(fast).t() @ before.to(fast), d_gates.sum(0)
        d_gates[:, 2 * size :] = d_proposals
        return d_gates, d_state, d_weight, d_bias, None
