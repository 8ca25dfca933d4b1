"""Opening judges. Each kind's code is imported only when it is asked for, so BLEU alone needs no torch."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

KINDS = ("style", "domain", "content", "strength", "fluency")
# These are trained for a target only if one of its studies shows a metric that needs them.
OPTIONAL_KINDS = KINDS[2:]


def load_judges(folders: Mapping[str, Path | None]) -> dict[str, Any]:
    """By kind. A kind without a folder is left out."""
    return {kind: _load(kind, folder) for kind, folder in folders.items() if folder}


def _load(kind: str, folder: Path) -> Any:
    if kind == "content":
        from restyle.data.vectors.table import Vectors

        return Vectors.load(folder)
    if kind == "fluency":
        from restyle.metrics.judges.fluency import FluencyJudge

        return FluencyJudge.load(folder)
    if kind == "style" and (start := _on_the_hub(folder)):
        from restyle.metrics.judges.pretrained import PretrainedJudge

        return PretrainedJudge.load(start)
    from restyle.metrics.judges.classifier import Judge

    return Judge.load(folder)


def _on_the_hub(folder: Path) -> str | Path | None:
    """What Hugging Face's library should load, if this is one of its folders, or OWNER/NAME[@COMMIT]."""
    from restyle.networks.hub import PINNED, Unpinned

    if folder.exists():
        return folder if (folder / "config.json").is_file() and not (folder / "judge.json").exists() else None
    if PINNED.fullmatch(str(folder)):
        return str(folder)
    # A path into a folder that exists was more likely mistyped.
    is_name = re.fullmatch(r"\w[\w.-]*/[\w.-]+", str(folder)) and not folder.parent.exists()
    return Unpinned(folder) if is_name else None
