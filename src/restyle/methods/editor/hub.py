"""Models in Hugging Face's format. Only this module imports transformers, and only when it is called."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from safetensors import SafetensorError
from torch import float32, nn

from restyle.errors import RestyleError
from restyle.methods.editor.critic_settings import EXTRA

PINNED = re.compile(r"([\w./-]+)@([0-9a-f]{40})")


@contextmanager
def _loading(start: str | Path) -> Iterator[tuple[Any, dict[str, Any]]]:
    """The library, and what tells it where to look."""
    if not EXTRA.installed():
        raise RestyleError(f"Cannot load {start}. {EXTRA.advice()}")
    import transformers

    transformers.logging.disable_progress_bar()
    if isinstance(start, str) and (pinned := PINNED.fullmatch(start)):
        name, revision = pinned.groups()
    elif (folder := Path(start).expanduser()).is_dir():
        name, revision = str(folder), None
    else:
        hint = " A model on Hugging Face is given as NAME@COMMIT, with all 40 digits."
        raise RestyleError(f"There is no folder {folder.absolute()}.{hint * isinstance(start, str)}")
    try:
        yield (
            transformers,
            {"pretrained_model_name_or_path": name, "revision": revision, "trust_remote_code": False},
        )
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        raise RestyleError(f"Cannot load {start}: {error}") from error


def load_tokeniser(start: str) -> Any:
    with _loading(start) as (library, where):
        return library.AutoTokenizer.from_pretrained(**where)


def load_network(start: str | Path) -> Any:
    """Without its head. A few passes need no dropout, which is slow on a CPU."""
    with _loading(start) as (library, where):
        # The fused attention has a slow backward pass in bf16 on a CPU.
        network, found = library.AutoModel.from_pretrained(
            **where,
            use_safetensors=True,
            dtype=float32,
            attn_implementation="eager",
            output_loading_info=True,
        )
    # The library would draw them at random. A pooler is a head, and is not used.
    if missing := [name for name in found["missing_keys"] if not name.startswith("pooler.")]:
        raise RestyleError(f"Cannot load {start}: it lacks weights, such as {min(missing)}.")
    for module in network.modules():
        if isinstance(module, nn.Dropout):
            module.p = 0
    return network


def save_network(network: Any, folder: Path) -> None:
    network.save_pretrained(folder)
    # The weights are written for their owner alone, unlike the rest of a model's folder.
    for path in folder.glob("*.safetensors"):
        shutil.copymode(folder / "config.json", path)
