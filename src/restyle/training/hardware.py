"""Choosing the device and the precision."""

import logging
import os
import re
from dataclasses import dataclass
from typing import Self

import torch

from restyle.errors import RestyleError
from restyle.networks.settings import Precision
from restyle.training.gpus import claim, keep_freed_memory

log = logging.getLogger(__name__)


def has_native_bf16(device: torch.device) -> bool:
    """Whether the device computes bf16 itself. Emulated bf16 is up to forty times slower than fp32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    # ATEN_CPU_CAPABILITY can hold PyTorch to older instructions than the processor reports.
    if device.type != "cpu" or torch.backends.cpu.get_cpu_capability() != "AVX512":
        return False
    capabilities = torch.cpu.get_capabilities()
    return bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))


def _given_a_gpu() -> bool:
    """Whether this is a job of SLURM, PBS, LSF or Grid Engine that holds a GPU."""
    if any(map(os.getenv, ("SLURM_JOB_GPUS", "SLURM_STEP_GPUS", "SLURM_GPUS", "SLURM_GPUS_ON_NODE"))):
        return True
    in_job = any(map(os.getenv, ("SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "SGE_TASK_ID")))
    return in_job and os.getenv("CUDA_VISIBLE_DEVICES", "") not in ("", "-1", "NoDevFiles")


def _why_no_cuda() -> str:
    if not torch.version.cuda:
        advice = "See docs/how-to/workflow.md for other builds."
        return f"PyTorch {torch.__version__} is built without CUDA. {advice}"
    return (
        f"PyTorch {torch.__version__} is built for CUDA {torch.version.cuda}, and `nvidia-smi` must show at "
        "least that version. docs/how-to/workflow.md says how to install a build for an older driver."
    )


def find_device(name: str) -> torch.device:
    if not re.fullmatch(r"auto|cpu|mps|cuda(:\d+)?", name):
        raise RestyleError(
            f"The device is '{name}', but must be auto, cpu, cuda, one such as cuda:1, or mps."
        )
    if name == "mps" and not torch.backends.mps.is_available():
        raise RestyleError("The device is set to mps, but PyTorch finds no GPU of Apple's. Use auto or cpu.")
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    if name.startswith("cuda") and not torch.cuda.is_available():
        raise RestyleError(
            f"The device is set to {name}, but PyTorch finds no CUDA device. Use auto or cpu. "
            + _why_no_cuda()
        )
    device = torch.device(name)
    if device.index and device.index >= (count := torch.cuda.device_count()):
        raise RestyleError(f"The device is set to {name}, but the last is cuda:{count - 1}.")
    return device


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    bf16: bool
    tf32: bool = False
    """Whether a GPU rounds the factors of every fp32 product to 10 bits."""

    @classmethod
    def of(cls, device: torch.device, precision: Precision) -> Self:
        # The cards that have bf16 are those that have TF32.
        tf32 = precision == "tf32" and device.type == "cuda" and has_native_bf16(device)
        return cls(device, has_native_bf16(device) if precision == "auto" else precision == "bf16", tf32)

    @classmethod
    def choose(cls, device: str = "auto", precision: Precision = "auto", threads: int | None = None) -> Self:
        found = find_device(device)
        if device == "auto" and found.type == "cpu":
            if _given_a_gpu():
                raise RestyleError(
                    f"The cluster gave this job a GPU, but PyTorch finds no CUDA device. {_why_no_cuda()} "
                    "To work without a GPU, set `device: cpu`."
                )
            log.info("There is no CUDA device, so this job runs on the CPU.")
        hardware = cls.of(found, precision)
        if found.type == "cuda":
            indices = range(torch.cuda.device_count()) if found.index is None else [found.index]
            uuids = {each: str(torch.cuda.get_device_properties(each).uuid) for each in indices}
            torch.cuda.set_device(claim(uuids))
        hardware.set_up(threads)
        keep_freed_memory()
        log.info("Hardware: %s", ", ".join(f"{key} {value}" for key, value in hardware.describe().items()))
        return hardware

    def set_up(self, threads: int | None) -> None:
        """Set PyTorch's options, which hold for the whole process."""
        if self.device.type == "cuda":
            if self.device.index is not None:
                torch.cuda.set_device(self.device)
            # Otherwise sums on a GPU have no fixed order, and the seed does not decide the result.
            torch.use_deterministic_algorithms(True, warn_only=True)
            # That would also fill each new tensor, at the cost of a kernel, and we read none unwritten.
            torch.utils.deterministic.fill_uninitialized_memory = False  # type: ignore[attr-defined]
            torch.backends.cuda.matmul.allow_tf32 = self.tf32
            # By default cuDNN uses TF32.
            torch.backends.cudnn.allow_tf32 = self.bf16 or self.tf32
        if threads:
            torch.set_num_threads(threads)
        # A step's products come in more shapes than the 1,024 whose kernels oneDNN keeps by default.
        os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "8192")
        # Softmax tails and Adam's moments underflow, and processors are very slow on denormal numbers.
        torch.set_flush_denormal(True)

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self.bf16)

    def describe(self) -> dict[str, str | int]:
        cuda = self.device.type == "cuda"
        described: dict[str, str | int] = {
            "device": self.device.type,
            "processor": torch.cuda.get_device_name() if cuda else torch.cpu.get_capabilities()["cpu_name"],
            "precision": "bf16" if self.bf16 else "tf32" if self.tf32 else "fp32",
            "threads": torch.get_num_threads(),
            "torch": str(torch.__version__),
        }
        if cuda:
            described["recurrent_precision"] = "tf32" if torch.backends.cudnn.allow_tf32 else "fp32"
        return described
