"""Clocks and gauges. Memory on the CPU is read from /proc, so they need Linux."""

import ctypes
import gc
import time
from collections.abc import Callable
from pathlib import Path

import torch

from restyle.training.hardware import Hardware


def seconds(work: Callable[[], object], device: torch.device) -> float:
    wait = torch.cuda.synchronize if device.type == "cuda" else torch.cpu.synchronize
    wait()
    began = time.perf_counter()
    work()
    wait()
    return time.perf_counter() - began


def reset_peak_memory(device: torch.device) -> None:
    gc.collect()
    if device.type == "cuda":
        torch.cuda.reset_peak_memory_stats()
    else:
        # The allocator keeps freed memory, which would count towards the next peak.
        ctypes.CDLL(None).malloc_trim(0)
        Path("/proc/self/clear_refs").write_text("5")


def peak_memory_mb(device: torch.device) -> int:
    """Of the tensors on a GPU, or of the whole process on the CPU."""
    if device.type == "cuda":
        return round(torch.cuda.max_memory_allocated() / 1e6)
    kibibytes = Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]
    return round(int(kibibytes) * 1024 / 1e6)


def matrix_peak(hardware: Hardware, size: int = 2048) -> float:
    """Operations a second in the best of ten large square products."""
    matrix = torch.randn(size, size, device=hardware.device, dtype=torch.bfloat16 if hardware.bf16 else None)
    return 2 * size**3 / min(seconds(lambda: matrix @ matrix, hardware.device) for _ in range(10))
