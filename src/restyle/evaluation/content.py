"""Content preservation as Fu et al. 2018 measure it, which the RLS paper adopts."""

import hashlib
from collections.abc import Sequence
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from restyle.vectors.table import Vectors


def _embed(sentence: str, vectors: Vectors) -> NDArray[np.float64]:
    """The mean, minimum and maximum of the word vectors, at unit length. Without any, those of "the"."""
    table = vectors.table[vectors.rows(sentence.lower()) or [vectors.index.get("the", 0)]].astype(np.float64)
    joined = np.concatenate([table.mean(0), table.min(0), table.max(0)])
    return joined / np.linalg.norm(joined)


def cosines(outputs: Sequence[str], sources: Sequence[str], vectors: Vectors) -> list[float]:
    pairs = zip(outputs, sources, strict=True)
    return [float(_embed(output, vectors) @ _embed(source, vectors)) for output, source in pairs]


def content_scores(outputs: Sequence[str], sources: Sequence[str], vectors: Vectors) -> dict[str, float]:
    """The mean cosine of each output with its own input, and with another output's."""
    scores = {"content": fmean(cosines(outputs, sources, vectors))}
    if len(outputs) > 1:
        # Neighbouring lines often come from one review, so the order is shuffled before it is shifted.
        order = sorted(range(len(outputs)), key=lambda line: hashlib.sha256(str(line).encode()).digest())
        others = [sources[line] for line in order[-1:] + order[:-1]]
        scores["content_shuffled"] = fmean(cosines([outputs[line] for line in order], others, vectors))
    return scores


def overall(content: float, strength: float) -> float:
    """Half the harmonic mean, so at most 0.5."""
    return content * strength / (content + strength) if content > 0 else 0.0
