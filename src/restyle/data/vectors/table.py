import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from restyle.errors import RestyleError
from restyle.storage.files import atomic, read_record, write_record


class Vectors:
    """Words, commonest first, and a row of `table` for each."""

    def __init__(self, words: Sequence[str], table: NDArray[np.floating]) -> None:
        self.words, self.table = list(words), table
        self.index = {word: row for row, word in enumerate(words)}

    def rows(self, sentence: str) -> list[int]:
        """Of the words that have a vector."""
        return [row for row in map(self.index.get, sentence.split()) if row is not None]

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(self.table.tobytes()).hexdigest()[:8]

    def save(self, folder: Path, record: dict[str, Any]) -> None:
        with atomic(folder) as partial:
            write_record(partial / "vectors.json", "vectors", record | {"words": self.words})
            (partial / "weights.safetensors").write_bytes(save({"table": self.table}))

    @classmethod
    def load(cls, folder: Path) -> Self:
        words, path = read_record(folder / "vectors.json", "vectors")["words"], folder / "weights.safetensors"
        try:
            return cls(words, load_file(path)["table"])
        except (SafetensorError, OSError, KeyError) as error:
            raise RestyleError(f"{path} is missing, damaged or from another model: {error}") from error
