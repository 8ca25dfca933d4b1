"""BLEU-4 as the DAST paper computed it: cased, and on the tokens as they are.

A system's n-grams are counted once against each kind of reference. Corpus BLEU, each sentence's BLEU, both
G-scores and the bootstrap all follow from those counts.
"""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, Literal

import numpy as np

from restyle.metrics.declaration import Array, Metric, Scored
from restyle.metrics.ngrams import overlap

Against = Literal["sources", "references", "all_references"]

ORDERS = range(1, 5)
COUNTS = [
    "length",
    "reference_length",
    *(f"{name}{order}" for name in ("matches", "ngrams") for order in ORDERS),
]
# In the BLEU of one sentence, an order without matches counts as so much of a match. It is NLTK's method 1.
SMOOTHING = 0.1


def _ngram_counts(outputs: Sequence[str], references: Sequence[Sequence[str]]) -> Array:
    """Count the `COUNTS` of each output, as (outputs, counts). An output without a reference has zeros.

    A blank line means that a sentence has no reference in that set.
    """
    lengths, matches = overlap(
        [[text.split() for text in each] for each in (outputs, *references)], len(ORDERS)
    )
    own, theirs = lengths[:, :1], np.where(lengths[:, 1:] > 0, lengths[:, 1:], np.inf)
    # The closest length counts, and of two the shorter.
    nearest = np.where(abs(theirs - own) == abs(theirs - own).min(1, keepdims=True), theirs, np.inf).min(1)
    table = np.column_stack([own, nearest, matches[:, :, 0], np.maximum(own - np.arange(len(ORDERS)), 0)])
    return np.where(np.isfinite(nearest)[:, None], table, 0)


def _bleu_from_counts(means: Mapping[str, Array]) -> Array:
    """Compute corpus BLEU from the means of the `COUNTS`, or from their sums."""
    with np.errstate(divide="ignore", invalid="ignore"):
        brevity = np.minimum(1 - means["reference_length"] / means["length"], 0)
        precisions = [means[f"matches{order}"] / means[f"ngrams{order}"] for order in ORDERS]
        return np.nan_to_num(100 * np.exp(brevity + np.log(precisions).mean(0)))


def _cached_counts(scored: Scored, against: Against) -> dict[str, Any]:
    sets = [scored.sources] if against == "sources" else getattr(scored, against)
    rows = scored.remember(f"bleu against {against}", lambda: list(_ngram_counts(scored.outputs, sets)))
    return dict(zip(COUNTS, np.reshape(rows, (-1, len(COUNTS))).T, strict=True))


def corpus_bleu(scored: Scored, against: Against) -> float:
    return float(
        _bleu_from_counts({name: each.sum() for name, each in _cached_counts(scored, against).items()})
    )


def bleu(outputs: Sequence[str], references: Sequence[Sequence[str]]) -> float:
    """Compute unsmoothed corpus BLEU, from 0 to 100. `references` holds sets, each aligned with `outputs`."""
    return corpus_bleu(Scored(outputs, sources=(), references=references), "references")


def sentence_bleus(scored: Scored, against: Against) -> list[float]:
    """Compute each output's smoothed BLEU, from 0 to 100. It is NaN for an output without a reference."""
    counts = _cached_counts(scored, against)
    smoothed = {
        f"{name}{order}": np.maximum(counts[f"{name}{order}"], least)
        for name, least in (("matches", SMOOTHING), ("ngrams", 1))
        for order in ORDERS
    }
    scores = np.where(counts["matches1"] > 0, _bleu_from_counts(counts | smoothed), 0)
    return np.where(counts["reference_length"] > 0, scores, np.nan).tolist()


def smoothed_bleu(output: Sequence[Hashable], references: Sequence[Sequence[Hashable]]) -> float:
    """Compute the smoothed BLEU of one sequence of any tokens, such as token ids, from 0 to 1."""
    from nltk.translate.bleu_score import SmoothingFunction, sentence_bleu

    return sentence_bleu(references, output, smoothing_function=SmoothingFunction().method1)


def references_or_sources(scored: Scored) -> Against:
    return "references" if scored.references else "sources"


def bleu_metric(label: str, definition: str, against: Against) -> Metric:
    return Metric(
        label,
        definition,
        of_sentences=lambda scored: {
            name: each.astype(int).tolist() for name, each in _cached_counts(scored, against).items()
        },
        from_means=_bleu_from_counts,
        needs=() if against == "sources" else (against,),
        alone=lambda scored: sentence_bleus(scored, against),
        # The tests hold BLEU equal to this library's.
        libraries=("sacrebleu",),
    )


def harmonic(first: float, second: float) -> float:
    """Compute the harmonic mean, by which both papers' authors join BLEU with a style's probability."""
    return 2 * first * second / (first + second) if first + second else 0.0
