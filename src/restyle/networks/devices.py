"""Moving indices to a device without waiting for it, and matrix products and kernels that suit it.

Batches and index arithmetic stay on the CPU, so that a training step never waits for a GPU.
A `FixedBatch` is on the device already, and so are the indices that are made from it.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import pad

# On a CPU, oneDNN builds a kernel for each new shape of a bf16 product, which takes 1 to 20 milliseconds.
# The number of packed words changes with every step, so rows of zeros round it up to a multiple of this.
ROW_STEP = 64
# A GPU's tensor cores are fastest on matrices whose sizes are multiples of this.
ALIGNMENT = 8

Function = Callable[..., Any]


def send(tensor: Tensor, device: torch.device) -> Tensor:
    """Copy a CPU tensor to the device without waiting for the work that is queued there."""
    if not tensor.is_cpu:
        return tensor
    return (tensor.pin_memory() if device.type == "cuda" else tensor).to(device, non_blocking=True)


def take(tensor: Tensor, rows: Tensor) -> Tensor:
    """Return `tensor[rows]`, where `rows` (count,) may be on the CPU."""
    return tensor.index_select(0, send(rows, tensor.device))


def autocast_dtype(weight: Tensor) -> torch.dtype:
    """Return the type in which autocast would multiply by `weight`, for a hand-written backward pass."""
    device = weight.device.type
    mixed = torch.amp.is_autocast_available(device) and torch.is_autocast_enabled(device)
    return torch.get_autocast_dtype(device) if mixed else weight.dtype


def aligned(tensor: Tensor, dimensions: int = 1, value: float = 0) -> Tensor:
    """Pad the end of each of the last `dimensions` to a multiple of `ALIGNMENT`."""
    padding = [each for size in tensor.shape[::-1][:dimensions] for each in (0, -size % ALIGNMENT)]
    return pad(tensor, padding, value=value) if any(padding) else tensor


@cache
def _compiled(function: Function) -> Function:
    return torch.compile(function, dynamic=False)


def fuser(is_fixed: bool) -> Callable[[Function], Function]:
    """Return what fuses a function's elementwise operations into few kernels, or else leaves it alone.

    Fusing pays in a step of fixed shapes in bf16 on a GPU, where the products are faster than the passes
    over their results. Each new shape would be compiled for seconds.
    """
    return _compiled if is_fixed and torch.is_autocast_enabled("cuda") else lambda function: function


def _rounded(rows: Tensor) -> Tensor:
    missing = -len(rows) % ROW_STEP
    if missing and rows.is_cpu and rows.dtype == torch.bfloat16:
        return torch.cat([rows, rows.new_zeros(missing, rows.shape[1])])
    return rows


def times(rows: Tensor, matrix: Tensor) -> Tensor:
    """Return `rows @ matrix`, for rows (words, inputs) and a matrix (inputs, outputs)."""
    return (_rounded(rows) @ matrix)[: len(rows)]


def multiplier(matrix: Tensor) -> Callable[[Tensor], Tensor]:
    """Make the function `rows @ matrix`, for a matrix (inputs, outputs) that a loop uses at each position.

    On a CPU, the matrix is laid out once in the way that suits a product with few rows. In bf16, oneDNN would
    otherwise do that for each product, which takes a third of its time. The results have the same bits.
    """
    onednn = torch.ops.mkldnn
    is_cpu_bf16 = matrix.is_cpu and matrix.dtype == torch.bfloat16
    if is_cpu_bf16 and torch.backends.mkldnn.is_available() and onednn._is_mkldnn_bf16_supported():
        packed = onednn._reorder_linear_weight(matrix.t().contiguous(), ROW_STEP)
        return lambda rows: onednn._linear_pointwise(rows, packed, None, "none", [], "")
    laid_out = matrix.contiguous() if matrix.is_cpu else matrix
    return lambda rows: rows @ laid_out


def weight_gradient(d_outputs: Tensor, inputs: Tensor) -> Tensor:
    """Return the weight's gradient (outputs, inputs) of a linear layer that read `inputs` (words, inputs)."""
    return _rounded(d_outputs).t() @ _rounded(inputs)


def packed_linear(rows: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    """Return `linear(rows, weight, bias)`, in the type that autocast would choose."""
    dtype = autocast_dtype(weight)
    return times(rows.to(dtype), weight.to(dtype).t()) + bias.to(dtype)
