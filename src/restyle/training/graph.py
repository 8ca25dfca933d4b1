"""A training step as one CUDA graph, by "Whole-network capture" in PyTorch's notes on CUDA.

A graph repeats the kernels that it recorded, on the same memory, and runs no Python. So the batch and the
learning rates are copied into tensors that stay in place, and the losses are copied out.
"""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor

from restyle.data.batches import fixed, tensors_in
from restyle.networks.devices import send
from restyle.training.hardware import Hardware
from restyle.training.phase import Phase

# Steps before the capture, in which Adam makes its moments, and cuBLAS and cuDNN their workspaces.
WARM_UP_STEPS = 3


class GraphedStep:
    """Takes a phase's steps by replaying a graph. It captures at its first step, and so after any resuming.

    A replay draws its random numbers from the generator as it then stands, so seeds work as without a graph.
    """

    def __init__(self, phase: Phase, hardware: Hardware) -> None:
        self._phase, self._hardware = phase, hardware
        self._graph: torch.cuda.CUDAGraph | None = None

    def __call__(self, step: int, drawn: Any) -> dict[str, Tensor]:
        batch = fixed(drawn, self._phase.graph_width, lambda tensor: send(tensor, self._hardware.device))
        if self._graph is None:
            self._graph = self._capture(batch)
        for buffer, tensor in zip(tensors_in(self._batch), tensors_in(batch), strict=True):
            buffer.copy_(tensor)
        for group, rate in self._phase.rates(step):
            group["lr"].fill_(rate)
        self._graph.replay()
        return {name: value.clone() for name, value in self._losses.items()}

    def _capture(self, batch: Any) -> torch.cuda.CUDAGraph:
        phase, hardware, seed = self._phase, self._hardware, torch.initial_seed()
        graph, stream, self._batch = torch.cuda.CUDAGraph(), torch.cuda.Stream(), batch
        groups = [group for group, _ in phase.rates(1)]
        # At a rate of zero, the warm-up leaves the weights alone.
        for group in groups:
            group["lr"] = torch.zeros((), device=hardware.device)
        with _moments_restored(phase):
            stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(stream):
                for _ in range(WARM_UP_STEPS):
                    phase.apply_updates(batch, hardware)
            torch.cuda.current_stream().wait_stream(stream)
        for group in groups:
            group["capturable"] = True
        # An earlier graph that was freed during the capture would break it.
        gc.collect()
        with torch.cuda.graph(graph, stream=stream):
            self._losses = phase.apply_updates(batch, hardware)
        torch.manual_seed(seed)
        return graph


@contextmanager
def _moments_restored(phase: Phase) -> Iterator[None]:
    """Undo what steps do to Adam's state, in place. The state that they create is left at zero, as if new."""

    def tensors() -> list[Tensor]:
        states = (state for update in phase.updates for state in update.optimiser.state.values())
        return [tensor for state in states for tensor in state.values()]

    before = {tensor: tensor.clone() for tensor in tensors()}
    yield
    for tensor in tensors():
        tensor.copy_(before[tensor] if tensor in before else torch.zeros_like(tensor))
    for update in phase.updates:
        update.optimiser.zero_grad()
