"""The sets of human rewrites that a row is scored against."""

import json
from collections.abc import Sequence
from pathlib import Path

from restyle.data.corpus import Dataset
from restyle.data.registry import Rewrites
from restyle.data.rewrites import reference_sets
from restyle.storage.files import write_text

Sets = Sequence[Sequence[str]]


def write_all_references(parts: Sequence[Rewrites], dataset: Dataset, path: Path) -> None:
    write_text(path, json.dumps(reference_sets(parts, dataset.split("test")), indent=0))


def read_all_references(path: Path | None) -> Sets:
    return json.loads(path.read_bytes()) if path else []


def references_for(dataset: Dataset, all_references: Sets, is_reference: bool) -> tuple[Sets, Sets]:
    """Those of hBLEU, and all. The first set's own row gets only the others, for both."""
    if is_reference:
        return all_references[1:], all_references[1:]
    return dataset.references(), all_references
