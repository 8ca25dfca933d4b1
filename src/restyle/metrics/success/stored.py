"""Predictions or features in a folder. They are slow to make, and hold no text, so they can be committed."""

import csv
import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from restyle.errors import RestyleError
from restyle.metrics.declaration import Array
from restyle.storage.files import atomic, read_lines, read_record, write_record, write_rows

RECORD, COLUMNS = "predictions.json", "columns.csv"


def checksum(outputs: Sequence[str], sources: Sequence[str], to: Sequence[str]) -> str:
    return hashlib.sha256(json.dumps([list(outputs), list(sources), list(to)]).encode()).hexdigest()


def store(folder: Path, columns: Mapping[str, Array], fingerprint: str, texts_sha256: str) -> None:
    rows = ([f"{value:.4g}" for value in row] for row in zip(*columns.values(), strict=True))
    with atomic(folder) as partial:
        write_rows(partial / COLUMNS, list(columns), rows, sep=",")
        record = {"fingerprint": fingerprint, "texts_sha256": texts_sha256}
        write_record(partial / RECORD, "predictions", record)


@dataclass(frozen=True)
class Stored:
    """It answers as the predictor did, and only about the same texts."""

    folder: Path
    fingerprint: str
    texts_sha256: str

    @classmethod
    def load(cls, folder: Path) -> Self:
        record = read_record(folder / RECORD, "predictions")
        return cls(folder, record["fingerprint"], record["texts_sha256"])

    @classmethod
    def current(cls, folder: Path, fingerprint: str) -> Self | None:
        """What is in the folder, unless that is nothing or was made in another way."""
        stored = cls.load(folder) if (folder / RECORD).is_file() else None
        return stored if stored and stored.fingerprint == fingerprint else None

    def predict(self, outputs: Sequence[str], sources: Sequence[str], to: Sequence[str]) -> dict[str, Array]:
        if checksum(outputs, sources, to) != self.texts_sha256:
            raise RestyleError(
                f"{self.folder} was made from other sentences. Delete it, and any folder of its name in "
                "results/reference, and run again."
            )
        path = self.folder / COLUMNS
        try:
            header, *rows = csv.reader(read_lines(path))
            table = np.array(rows, dtype=float).reshape(len(outputs), len(header))
        except ValueError as error:
            raise RestyleError(f"{path} is damaged ({error}). Delete its folder, and run again.") from error
        return dict(zip(header, table.T, strict=True))
