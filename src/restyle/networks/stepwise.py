"""A GRU decoder that reads its own words, with a hand-written straight-through backward pass.

Autograd would make and add up a gradient of every weight at every position. Here each weight gets one large
product at the end. A position is one function in each direction, which CUDA runs compiled.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import linear, pad

from restyle.data.vocabulary import START
from restyle.networks.compiling import tuned
from restyle.networks.devices import product_type
from restyle.networks.gru import cell_, cell_backward_
from restyle.networks.softmax import draw, likeliest

# What the GRU's cell leaves for the way back: its two products, and the old state.
Memory = tuple[Tensor, Tensor, Tensor]


class Noise(NamedTuple):
    """Random numbers for each packed word."""

    inputs: Tensor  # (words, embedding) dropout's factors
    states: Tensor  # (words, state) dropout's factors
    points: Tensor  # (words, 1) uniform, to draw the word


def decode(
    start: Tensor,
    table: Tensor,
    layers: Sequence[tuple[Tensor, Tensor]],
    sizes: list[int],
    temperature: float,
    noise: Noise | None,
) -> tuple[Tensor, Tensor]:
    """The packed words (words,), and the softmax that carries their gradient (words, candidates).

    `table` has the candidates' input vectors. `layers` has the weight and bias of the GRU's input, of its
    state, and of each linear layer from there to the logits. `sizes` has the rows at each position. Without
    `noise`, there is no dropout and each word is the likeliest.
    """
    weights, biases = zip(*layers, strict=True)
    return _Decode.apply(sizes, temperature, noise, start, table, *weights, *biases)


def forward_step(
    inputs: Tensor,
    old: Tensor,
    weights: list[Tensor],
    biases: list[Tensor],
    temperature: float,
    noise: Noise | None,
) -> tuple[Tensor, Tensor, Tensor, Memory, list[Tensor]]:
    """The logits, their softmax, the new state, the cell's memory and each layer's input."""
    seen: list[Tensor] = []

    def through_next_layer(values: Tensor) -> Tensor:
        weight, bias = weights[len(seen)], biases[len(seen)]
        seen.append(values.to(weight.dtype))
        return linear(seen[-1], weight, bias)

    from_input = through_next_layer(inputs * noise.inputs if noise else inputs).to(old.dtype)
    memory = from_input, through_next_layer(old).to(old.dtype), old
    state = cell_(*memory)
    values = state * noise.states if noise else state
    for _ in weights[2:]:
        values = through_next_layer(values)
    logits = values.to(old.dtype)
    soft = (logits if temperature == 1 else logits / temperature).softmax(1)
    return logits, soft, state, memory, seen


def choose(logits: Tensor, soft: Tensor, temperature: float, noise: Noise | None) -> Tensor:
    """The word of each row. This is never compiled.

    A compiled cumulative sum of over 8,192 words is split among blocks. That crashes in PyTorch 2.12, and
    adds in no fixed order in 2.13.
    """
    if not noise:
        return likeliest(logits)
    return draw(soft if temperature == 1 else logits.softmax(1), noise.points)


def backward_step(
    d_soft: Tensor,
    d_next_inputs: Tensor,
    d_state: Tensor,
    soft: Tensor,
    memory: Memory,
    table: Tensor,
    weights: list[Tensor],
    temperature: float,
    noise: Noise | None,
) -> tuple[Tensor, Tensor, list[Tensor]]:
    """The gradients of the input vector, of the old state, and of each layer's output."""
    fast = table.dtype
    # Straight through: the next input counts as `soft @ table`.
    d_soft = (d_next_inputs.to(fast) @ table.t()).to(soft.dtype).add_(d_soft)
    d_values = torch.ops.aten._softmax_backward_data(d_soft, soft, 1, soft.dtype)
    d_values, d_outputs = (d_values if temperature == 1 else d_values.div_(temperature)).to(fast), []
    for weight in weights[:1:-1]:
        d_outputs.append(d_values)
        d_values = d_values @ weight
    d_old = cell_backward_(d_state + (d_values * noise.states if noise else d_values), *memory)
    d_from_input, d_from_state = memory[0].to(fast), memory[1].to(fast)
    d_inputs = (d_from_input @ weights[0]).to(soft.dtype)
    return (
        d_inputs * noise.inputs if noise else d_inputs,
        d_old + d_from_state @ weights[1],
        [d_from_input, d_from_state, *d_outputs[::-1]],
    )


class _Decode(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any,
        sizes: list[int],
        temperature: float,
        noise: Noise | None,
        start: Tensor,
        table: Tensor,
        *parameters: Tensor,
    ) -> tuple[Tensor, Tensor]:
        fast, count = product_type(table), len(parameters) // 2
        cast = [parameter.detach().to(fast) for parameter in parameters]
        weights, biases, table, state = cast[:count], cast[count:], table.detach(), start.detach()
        noises: list[Noise | None] = [None] * len(sizes)
        if noise:
            noises = [Noise(*each) for each in zip(*(part.split(sizes) for part in noise), strict=True)]
        step = tuned(forward_step, table.device.type)
        chosen, steps = torch.full((len(start),), START, device=start.device), []
        for size, each in zip(sizes, noises, strict=True):
            previous = chosen[:size]
            logits, soft, state, memory, seen = step(
                table.index_select(0, previous), state[:size], weights, biases, temperature, each
            )
            chosen = choose(logits, soft, temperature, each)
            steps.append((previous, chosen, soft, memory, seen))
        all_previous, all_chosen, all_soft, ctx.memories, ctx.seen = zip(*steps, strict=True)
        ctx.sizes, ctx.temperature, ctx.noises, ctx.weights = sizes, temperature, noises, weights
        chosen, soft = torch.cat(all_chosen), torch.cat(all_soft)
        ctx.save_for_backward(table, torch.cat(all_previous), soft)
        ctx.mark_non_differentiable(chosen)
        return chosen, soft

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        table, previous, all_soft = (tensor.detach() for tensor in ctx.saved_tensors)
        step, fast_table = tuned(backward_step, table.device.type), table.to(ctx.weights[0].dtype)
        d_inputs, d_state, steps = table[:0], ctx.memories[0][2][:0], []
        positions = zip(
            gradients[1].split(ctx.sizes), all_soft.split(ctx.sizes), ctx.memories, ctx.noises, strict=True
        )
        del ctx.memories  # They are overwritten, so a second backward pass must fail.
        for d_soft, soft, memory, noise in reversed(list(positions)):
            # Sentences that end here get nothing from later positions.
            d_inputs, d_state = (pad(each, (0, 0, 0, len(soft) - len(each))) for each in (d_inputs, d_state))
            d_inputs, d_state, d_outputs = step(
                d_soft, d_inputs, d_state, soft, memory, fast_table, ctx.weights, ctx.temperature, noise
            )
            steps.append((d_inputs, *d_outputs))
        d_inputs, *d_outputs = (torch.cat(each[::-1]) for each in zip(*steps, strict=True))
        seen = map(torch.cat, zip(*ctx.seen, strict=True))
        d_weights = [d_output.t() @ inputs for d_output, inputs in zip(d_outputs, seen, strict=True)]
        d_table = torch.zeros_like(table).index_add_(0, previous, d_inputs)
        return None, None, None, d_state, d_table, *d_weights, *(each.sum(0) for each in d_outputs)
