"""Opening judges. Each kind's code is imported only when it is asked for, so BLEU alone needs no torch."""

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
    from restyle.metrics.judges.classifier import Judge

    return Judge.load(folder)
