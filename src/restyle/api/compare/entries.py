"""A system's scores in a comparison, with the columns from which they are drawn again."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from restyle.api.score.request import Ready
from restyle.metrics import metric_modules
from restyle.metrics.declaration import Array
from restyle.metrics.scorer import Scorer, Scores, by_sentence
from restyle.storage.files import write_text
from restyle.storage.fingerprints import fingerprint


@dataclass(frozen=True)
class Entry:
    system: str
    label: str
    scores: Scores
    columns: dict[str, Array]
    competes: bool = True
    """The copy and the human rewrites are there for scale, and are never the best."""


def measure(system: str, label: str, ready: Ready, competes: bool = True, cache: Path | None = None) -> Entry:
    """With a `cache` folder, the same texts, judges and code are measured only once."""
    path = cache / f"{_key(ready)}.json" if cache else None
    if path and path.is_file():
        columns, scores = json.loads(path.read_bytes())
    else:
        columns = {name: list(map(float, values)) for name, values in by_sentence(ready.scored).items()}
        scores = ready.scorer.scores(ready.scored)
        if path:
            write_text(path, json.dumps([columns, scores]))
    return Entry(
        system, label, scores, {name: np.array(values) for name, values in columns.items()}, competes
    )


def _key(ready: Ready) -> str:
    scorer, scored = ready
    texts = [scored.outputs, scored.sources, scored.references, scored.all_references, scored.to]
    code = fingerprint(Scorer.__module__, *metric_modules())
    return hashlib.sha256(json.dumps([texts, scorer.signature(scored), code]).encode()).hexdigest()
