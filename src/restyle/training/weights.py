"""Weights on disk. They are safetensors files, so loading one never runs code."""

import hashlib
from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import nn

from restyle.errors import RestyleError


def save_weights(module: nn.Module, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    weights = {name: tensor.detach().cpu().clone() for name, tensor in module.state_dict().items()}
    (folder / "weights.safetensors").write_bytes(save(weights))


def load_weights(module: nn.Module, folder: Path) -> None:
    path = folder / "weights.safetensors"
    try:
        module.load_state_dict(load_file(path))
    except (SafetensorError, RuntimeError, OSError) as error:
        raise RestyleError(f"{path} is missing, damaged or from another model: {error}") from error
    module.eval()


def fingerprint_of(module: nn.Module) -> str:
    digest = hashlib.sha256()
    for tensor in module.state_dict().values():
        digest.update(tensor.cpu().numpy().tobytes())
    return digest.hexdigest()[:8]
