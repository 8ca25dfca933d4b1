"""A GRU over packed sequences, and a GRU decoder that reads its own words, with fast backward passes."""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import pad
from torch.nn.utils.rnn import PackedSequence

from restyle.data.tokens import START
from restyle.networks.devices import aligned, autocast_dtype, fuser, multiplier, take, times, weight_gradient
from restyle.networks.layers import Decoder, GruLayers, glorot_
from restyle.networks.search import State
from restyle.networks.softmax import sample_words


def packing(lengths: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Return the row and position of each packed word, and the rows at each position. `lengths` descend."""
    inside = torch.arange(int(lengths[0]))[:, None] < lengths
    positions, rows = torch.nonzero(inside, as_tuple=True)
    return rows, positions, inside.sum(1)


def last_packed(states: Tensor, sizes: Tensor, lengths: Tensor) -> Tensor:
    """Pick each sentence's last state from packed `states`: (batch, size)."""
    return take(states, (sizes.cumsum(0) - sizes)[lengths - 1] + torch.arange(len(lengths)))


class Gru(Decoder):
    """A GRU of one layer. `forward` is the fast path, and `step` uses plain autograd."""

    def __init__(self, input_size: int, size: int) -> None:
        super().__init__()
        self.size = size
        self.layer = GruLayers(input_size, size)
        _, recurrent, input_bias, recurrent_bias = self.weights()
        with torch.no_grad():
            for gate in recurrent.chunk(3):
                nn.init.orthogonal_(gate)
            recurrent_bias.zero_()
            input_bias.zero_()
            # Reset and update gates start open, as in TensorFlow's cell, which the DAST authors used.
            input_bias[: 2 * size] = 1

    def glorot_(self) -> None:
        """Draw the weights anew. TensorFlow's cell has one matrix for both gates and one for the proposal."""
        input_weight, weight, _, _ = self.weights()
        fan_in = input_weight.shape[1] + self.size
        for matrix in (input_weight, weight):
            for part in matrix.detach().split(2 * self.size):
                glorot_(part, fan_in, len(part))

    def weights(self) -> list[Tensor]:
        """Return the input's weight, the state's weight, and their biases."""
        return list(self.layer.parameters())

    def aligned_weights(self) -> list[Tensor]:
        """Return the `weights` with more inputs and units, as suits a GPU. A new unit's state stays zero."""
        return [aligned(each.unflatten(0, (3, -1)), each.dim()).flatten(0, 1) for each in self.weights()]

    def forward(self, inputs: Tensor, sizes: Tensor, state: Tensor) -> Tensor:
        """Read packed inputs (words, input) from a first state (batch, size), with `sizes` rows at each step.

        Returns the packed states (words, size).
        """
        if inputs.is_cuda:
            return self.layer(PackedSequence(inputs, sizes), state[None].contiguous())[0].data
        if _is_cpu_inference(inputs):
            parts = inputs.split(sizes.tolist())
            return torch.cat([state := self.step(part, state[: len(part)]) for part in parts])
        return _Recurrence.apply(sizes.tolist(), inputs, state, *self.weights())

    def step(self, inputs: Tensor, state: Tensor) -> Tensor:
        """Advance by one position, from inputs (batch, input) and a state (batch, size) to the new state."""
        input_weight, weight, input_bias, bias = self.weights()
        if _is_cpu_inference(inputs):
            products = _by_columns(inputs, input_weight, input_bias), _by_columns(state, weight, bias)
            return _cell_(*products, state)
        return torch.gru_cell(inputs, state, input_weight, weight, input_bias, bias)

    def decode_step(self, inputs: Tensor, state: State) -> tuple[Tensor, State]:
        new = self.step(inputs, state[0])
        return new, (new,)


def _is_cpu_inference(inputs: Tensor) -> bool:
    return inputs.is_cpu and not (torch.is_grad_enabled() or torch.is_autocast_enabled("cpu"))


def _by_columns(inputs: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    """Compute `linear` with a column of memory for each row, which MKL shares far better among threads."""
    return torch.addmm(bias[:, None], weight, inputs.t()).t()


def _cell_(from_input: Tensor, from_state: Tensor, old: Tensor) -> Tensor:
    """Return the new state, and overwrite both products (batch, 3 × size) for `_cell_backward_`."""
    both = 2 * old.shape[1]
    from_state[:, :both].add_(from_input[:, :both]).sigmoid_()
    reset, update, recurrent = from_state.chunk(3, 1)
    return torch.lerp(from_input[:, both:].addcmul_(reset, recurrent).tanh_(), old, update)


def _cell_backward_(d_new: Tensor, from_input: Tensor, from_state: Tensor, old: Tensor) -> Tensor:
    """Overwrite both products with their gradients, and return the one that passes straight to `old`.

    Fresh memory costs more than this arithmetic does. The price is that a graph allows one backward pass.
    """
    both = 2 * old.shape[1]
    (reset, update, recurrent), proposal = from_state.chunk(3, 1), from_input[:, both:]
    d_old = d_new * update
    d_through_proposal = d_new - d_old
    update.mul_(old - proposal).mul_(d_through_proposal)
    proposal.copy_(torch.ops.aten.tanh_backward(d_through_proposal, proposal))
    d_recurrent = proposal * reset
    reset.neg_().add_(1).mul_(recurrent).mul_(d_recurrent)
    recurrent.copy_(d_recurrent)
    from_input[:, :both] = from_state[:, :both]
    return d_old


def _refuse_second_pass(ctx: Any) -> None:
    if hasattr(ctx, "is_overwritten"):
        raise RuntimeError(
            "The fast GRU allows one backward pass, which overwrites what a second would need. Add the "
            "losses up first, or set `decoder_type = Gru` in a method of the DAST family for plain autograd."
        )
    ctx.is_overwritten = True


class _Recurrence(torch.autograd.Function):
    """The GRU's loop with a hand-written backward pass.

    PyTorch's own on the CPU makes a full-size gradient for each position's slice, and one small product for
    each position's share of the weight gradient. Here that is one large product. Under autocast all of it
    is in bf16, as casting the gates back and forth would cost more than computing them.
    """

    @staticmethod
    def forward(ctx: Any, sizes: list[int], inputs: Tensor, state: Tensor, *parameters: Tensor) -> Tensor:
        dtype = autocast_dtype(parameters[0])
        inputs, state, input_weight, weight, input_bias, bias = (
            each.to(dtype) for each in (inputs, state, *parameters)
        )
        from_inputs = times(inputs, input_weight.t()).add_(input_bias)
        from_states = torch.empty_like(from_inputs)
        times_weight, olds, states = multiplier(weight.t()), [], []
        for from_input, from_state in zip(from_inputs.split(sizes), from_states.split(sizes), strict=True):
            old = state[: len(from_input)]
            torch.add(times_weight(old), bias, out=from_state)
            state = _cell_(from_input, from_state, old)
            olds.append(old)
            states.append(state)
        ctx.save_for_backward(from_inputs, from_states, torch.cat(olds), inputs, input_weight, weight)
        ctx.sizes = sizes
        return torch.cat(states)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        _refuse_second_pass(ctx)
        from_inputs, from_states, olds, inputs, input_weight, weight = ctx.saved_tensors
        d_state, times_weight = olds.new_zeros(ctx.sizes[0], olds.shape[1]), multiplier(weight)
        split = (each.split(ctx.sizes)[::-1] for each in (gradients[0], from_inputs, from_states, olds))
        for d_output, from_input, from_state, old in zip(*split, strict=True):
            d_new = d_state[: len(old)].add_(d_output)
            d_old = _cell_backward_(d_new, from_input, from_state, old)
            torch.add(d_old, times_weight(from_state), out=d_new)
        # Both products now hold their gradients.
        d_weights = weight_gradient(from_inputs, inputs), weight_gradient(from_states, olds)
        d_biases = from_inputs.sum(0), from_states.sum(0)
        return None, times(from_inputs, input_weight), d_state, *d_weights, *d_biases


class Noise(NamedTuple):
    """The random numbers with which a decoder samples, one row for each word."""

    inputs: Tensor  # (words, embedding) dropout's factors
    states: Tensor  # (words, state) dropout's factors
    uniform: Tensor  # (words, 1) to draw a word, or (words, candidates) for a soft sample

    def by_position(self, sizes: list[int]) -> "list[Noise]":
        return [Noise(*each) for each in zip(*(part.split(sizes) for part in self), strict=True)]


def _sample(logits: Tensor, temperature: float, uniform: Tensor | None, soft: bool) -> tuple[Tensor, ...]:
    """Return what `sample_words` does, and the softmax again: for a soft sample, in the logits' type."""
    chosen, softmax = sample_words(logits, temperature, uniform, soft)
    return chosen, softmax, softmax.to(logits.dtype) if soft else softmax


def _sample_backward(d_read: Tensor, d_returned: Tensor, softmax: Tensor, temperature: float) -> Tensor:
    """Return the logits' gradient, from the softmax's two: through the decoder, and from outside it."""
    d_softmax = d_read.to(softmax.dtype).add_(d_returned)
    d_logits = torch.ops.aten._softmax_backward_data(d_softmax, softmax, 1, softmax.dtype)
    return (d_logits if temperature == 1 else d_logits.div_(temperature)).to(d_read.dtype)


class FreeRunning(torch.autograd.Function):
    """The loop of `PlainSeq2Seq.sample` for a GRU and packed sequences, with a hand-written backward pass.

    Autograd would make and add up a gradient of every weight at every position. Here each weight gets one
    large product at the end. Under autocast, all but the softmax is in bf16.
    """

    @staticmethod
    def forward(
        ctx: Any,
        sizes: list[int],
        is_fixed: bool,
        temperature: float,
        noise: Noise | None,
        soft: bool,
        *tensors: Tensor,
    ) -> tuple[Tensor, Tensor]:
        """Return the packed words (words,), and the softmax that carries their gradient (words, candidates).

        `tensors` are the first state, the candidates' input vectors, and then a weight and a bias for each
        layer: the GRU's input, its state, and each linear layer from there to the logits.
        """
        dtype, ctx.fuse = autocast_dtype(tensors[1]), fuser(is_fixed)
        state, table, *parameters = (tensor.detach().to(dtype) for tensor in tensors)
        weights, biases = parameters[::2], parameters[1::2]
        products = [multiplier(weight.t()) for weight in weights]
        layer_inputs: list[list[Tensor]] = [[] for _ in weights]

        def through(layer: int, values: Tensor) -> Tensor:
            layer_inputs[layer].append(values)
            if values.is_cuda:
                return torch.addmm(biases[layer], values, weights[layer].t())
            return products[layer](values).add_(biases[layer])

        noise = noise and Noise(noise.inputs.to(dtype), noise.states.to(dtype), noise.uniform)
        noises = noise.by_position(sizes) if noise else [None] * len(sizes)
        inputs, steps = table[START].repeat(len(state), 1), []
        for size, each in zip(sizes, noises, strict=True):
            inputs, old = inputs[:size], state[:size]
            cell = through(0, inputs * each.inputs if each else inputs), through(1, old), old
            state = ctx.fuse(_cell_)(*cell)
            values = state * each.states if each else state
            for layer in range(2, len(weights)):
                values = through(layer, values)
            uniform = each.uniform if each else None
            chosen, softmax, probabilities = ctx.fuse(_sample)(values, temperature, uniform, soft)
            inputs = probabilities @ table if soft else table.index_select(0, chosen)
            steps.append((chosen, probabilities, softmax, cell))
        all_chosen, all_probabilities, softmaxes, ctx.cells = zip(*steps, strict=True)
        ctx.sizes, ctx.temperature, ctx.noises, ctx.soft = sizes, temperature, noises, soft
        ctx.table, ctx.weights, ctx.layer_inputs = table, weights, layer_inputs
        chosen, probabilities = torch.cat(all_chosen), torch.cat(all_probabilities)
        # The backward pass needs the unrounded softmax. It is kept apart only if the result is rounded.
        ctx.unrounded = softmaxes if probabilities.dtype != softmaxes[0].dtype else None
        ctx.save_for_backward(chosen, probabilities)
        ctx.mark_non_differentiable(chosen)
        return chosen, probabilities

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        _refuse_second_pass(ctx)
        chosen, probabilities = (tensor.detach() for tensor in ctx.saved_tensors)
        table, products = ctx.table, [multiplier(weight) for weight in ctx.weights]
        d_inputs, d_state, steps = table[:0], ctx.cells[0][2][:0], []
        softmaxes = gradients[1].split(ctx.sizes), ctx.unrounded or probabilities.split(ctx.sizes)
        positions = list(zip(*softmaxes, ctx.cells, ctx.noises, strict=True))
        del ctx.unrounded, ctx.cells  # Their memory is freed with this pass, and not only with the graph.
        for d_softmax, softmax, (from_input, from_state, old), noise in reversed(positions):
            # Sentences that end here get nothing from later positions.
            d_next, d_state = (pad(each, (0, 0, 0, len(softmax) - len(each))) for each in (d_inputs, d_state))
            # The next input is `softmax @ table`, or counts as that in the straight-through estimator.
            d_values = ctx.fuse(_sample_backward)(d_next @ table.t(), d_softmax, softmax, ctx.temperature)
            d_linears: list[Tensor] = []
            for product in products[:1:-1]:
                d_linears.insert(0, d_values)
                d_values = product(d_values)
            d_new = d_state + (d_values * noise.states if noise else d_values)
            d_old = ctx.fuse(_cell_backward_)(d_new, from_input, from_state, old)
            # Both products now hold their gradients.
            d_inputs, d_state = products[0](from_input), d_old + products[1](from_state)
            d_inputs = d_inputs * noise.inputs if noise else d_inputs
            steps.append((d_next, from_input, from_state, *d_linears))
        d_next, *d_outputs = (torch.cat(each[::-1]) for each in zip(*steps, strict=True))
        d_parameters: list[Tensor] = []
        for d_output, inputs in zip(d_outputs, ctx.layer_inputs, strict=True):
            d_parameters += weight_gradient(d_output, torch.cat(inputs)), d_output.sum(0)
        if ctx.soft:
            d_table = weight_gradient(probabilities, d_next)
        else:
            d_table = probabilities.new_zeros(table.shape).index_add_(0, chosen, d_next.to(probabilities))
        d_table[START] += d_inputs.sum(0)
        return None, None, None, None, None, d_state, d_table, *d_parameters
