"""A system's scores in a comparison, with the columns from which they are drawn again."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from restyle.api.score.request import Ready
from restyle.metrics import metric_modules
from restyle.metrics.declaration import Array
from restyle.metrics.scorer import Scorer, Scores, by_sentence
from restyle.storage.fingerprints import fingerprint

# For `--with`.
ALL = "all"


@dataclass(frozen=True)
class Entry:
    system: str
    label: str
    scores: Scores
    columns: dict[str, Array]
    competes: bool = True
    """The copy and the human rewrites are there for scale, and are never the best."""
    method: str = ""
    """It is empty for the user's own systems."""


def measure(
    system: str,
    label: str,
    ready: Ready,
    competes: bool = True,
    remembered: Callable[[str, Callable[[], Any]], Any] | None = None,
) -> Entry:
    """With a cache's `remembered`, the same texts, judges and code are measured only once."""

    def compute() -> tuple[dict[str, list[float]], Scores]:
        columns = {name: list(map(float, values)) for name, values in by_sentence(ready.scored).items()}
        return columns, ready.scorer.scores(ready.scored)

    columns, scores = remembered(_key(ready), compute) if remembered else compute()
    return Entry(
        system, label, scores, {name: np.array(values) for name, values in columns.items()}, competes
    )


def _key(ready: Ready) -> str:
    scorer, scored = ready
    texts = [scored.outputs, scored.sources, scored.references, scored.all_references, scored.to]
    code = fingerprint(Scorer.__module__, *metric_modules())
    return hashlib.sha256(json.dumps([texts, scorer.signature(scored), code]).encode()).hexdigest()
