"""Content preservation as Fu et al. 2018 measure it, which the RLS paper adopts."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from restyle.data.vectors.table import Vectors
from restyle.metrics.declaration import Metric


def _embed(sentence: str, vectors: Vectors) -> NDArray[np.float64]:
    """The mean, minimum and maximum of the word vectors, at unit length. Without any, those of "the"."""
    table = vectors.table[vectors.rows(sentence.lower()) or [vectors.index.get("the", 0)]].astype(np.float64)
    joined = np.concatenate([table.mean(0), table.min(0), table.max(0)])
    return joined / np.linalg.norm(joined)


def cosines(outputs: Sequence[str], sources: Sequence[str], vectors: Vectors) -> list[float]:
    pairs = zip(outputs, sources, strict=True)
    return [float(_embed(output, vectors) @ _embed(source, vectors)) for output, source in pairs]


METRIC = Metric(
    "Content",
    "The mean cosine of output and input. A sentence is the mean, minimum and maximum of its word vectors.",
    of_sentences=lambda scored: cosines(scored.outputs, scored.sources, scored.judges["content"]),
    needs=("content",),
    range=(-1, 1),
    decimals=3,
)
