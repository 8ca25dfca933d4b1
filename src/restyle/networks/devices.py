"""Batches and index arithmetic stay on the CPU, so that a training step never waits for a GPU."""

import torch
from torch import Tensor


def send(tensor: Tensor, device: torch.device) -> Tensor:
    """Copy a CPU tensor to the device without waiting for the work that is queued there."""
    return (tensor.pin_memory() if device.type == "cuda" else tensor).to(device, non_blocking=True)


def take(tensor: Tensor, rows: Tensor) -> Tensor:
    """`tensor[rows]`, where `rows` (count,) is on the CPU."""
    return tensor.index_select(0, send(rows, tensor.device))
