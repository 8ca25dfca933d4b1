"""Weights on disk. They are safetensors files, so loading one never runs code."""

import hashlib
from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import nn

from restyle.errors import RestyleError


def save_weights(module: nn.Module, folder: Path, without: tuple[str, ...] = ()) -> None:
    """`without` holds the beginnings of names that are left out."""
    folder.mkdir(parents=True, exist_ok=True)
    kept = (item for item in module.state_dict().items() if not item[0].startswith(without))
    weights = {name: tensor.detach().cpu().clone() for name, tensor in kept}
    (folder / "weights.safetensors").write_bytes(save(weights))


def load_weights(module: nn.Module, folder: Path, without: tuple[str, ...] = ()) -> None:
    path = folder / "weights.safetensors"
    left = {name: tensor for name, tensor in module.state_dict().items() if name.startswith(without)}
    try:
        module.load_state_dict(load_file(path) | left)
    except (SafetensorError, RuntimeError, OSError) as error:
        raise RestyleError(f"{path} is missing, damaged or from another model: {error}") from error
    module.eval()


def fingerprint_of(module: nn.Module) -> str:
    digest = hashlib.sha256()
    for tensor in module.state_dict().values():
        digest.update(tensor.cpu().numpy().tobytes())
    return digest.hexdigest()[:8]
