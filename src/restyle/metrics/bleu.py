"""BLEU-4 as the DAST paper computed it: cased, and on the tokens as they are.

The libraries are imported when they are used, since planning reads every metric's declaration.
"""

from collections.abc import Hashable, Mapping, Sequence
from functools import cache
from typing import Any, Literal

import numpy as np

from restyle.metrics.declaration import Array, Metric, Scored

Against = Literal["sources", "references", "all_references"]

ORDERS = range(1, 5)
COUNTS = [
    "length",
    "reference_length",
    *(f"{name}{order}" for name in ("matches", "ngrams") for order in ORDERS),
]
# In the BLEU of one sentence, an order without matches counts as so much of a match. It is NLTK's method 1.
SMOOTHING = 0.1


@cache
def _sacrebleu() -> Any:
    from sacrebleu import BLEU

    return BLEU(tokenize="none", smooth_method="none", force=True)


def of_each_output(references: Sequence[Sequence[str]]) -> list[list[str]]:
    """From sets of references to each sentence's own. A blank line means that it has none in that set."""
    return [[each for each in row if each.strip()] for row in zip(*references, strict=True)]


def bleu(outputs: Sequence[str], references: Sequence[Sequence[str]]) -> float:
    """Corpus BLEU from 0 to 100, unsmoothed. `references` holds sets, each aligned with `outputs`."""
    return float(bleu_from_means(dict(zip(COUNTS, bleu_counts(outputs, references).sum(0), strict=True))))


def bleu_counts(outputs: Sequence[str], references: Sequence[Sequence[str]]) -> Array:
    """What each sentence adds to the sums of `COUNTS`. Without a reference, nothing."""
    table = np.zeros((len(outputs), len(COUNTS)))
    for row, output, wanted in zip(table, outputs, of_each_output(references), strict=True):
        if wanted:
            found = _sacrebleu().corpus_score([output], [[each] for each in wanted])
            row[:] = [found.sys_len, found.ref_len, *found.counts, *found.totals]
    return table


def bleu_from_means(means: Mapping[str, Array]) -> Array:
    """Corpus BLEU from the means of the `COUNTS`, or from their sums."""
    with np.errstate(divide="ignore", invalid="ignore"):
        brevity = np.minimum(1 - means["reference_length"] / means["length"], 0)
        precisions = [means[f"matches{order}"] / means[f"ngrams{order}"] for order in ORDERS]
        return np.nan_to_num(100 * np.exp(brevity + np.log(precisions).mean(0)))


def _counts(scored: Scored, against: Against) -> dict[str, Any]:
    sets = [scored.sources] if against == "sources" else getattr(scored, against)
    rows = scored.remember(f"bleu against {against}", lambda: list(bleu_counts(scored.outputs, sets)))
    return dict(zip(COUNTS, np.array(rows).T, strict=True))


def corpus_bleu(scored: Scored, against: Against) -> float:
    return float(bleu_from_means({name: each.sum() for name, each in _counts(scored, against).items()}))


def sentence_bleus(scored: Scored, against: Against) -> list[float]:
    """Each output's smoothed BLEU, from 0 to 100. Without a reference it is NaN."""
    counts = _counts(scored, against)
    smoothed = {
        f"{name}{order}": np.maximum(counts[f"{name}{order}"], least)
        for name, least in (("matches", SMOOTHING), ("ngrams", 1))
        for order in ORDERS
    }
    scores = np.where(counts["matches1"] > 0, bleu_from_means(counts | smoothed), 0)
    return np.where(counts["reference_length"] > 0, scores, np.nan).tolist()


def smoothed_bleu(output: Sequence[Hashable], references: Sequence[Sequence[Hashable]]) -> float:
    """The same for one sentence of any tokens, such as words' numbers, from 0 to 1."""
    from nltk.translate.bleu_score import SmoothingFunction, sentence_bleu

    return sentence_bleu(references, output, smoothing_function=SmoothingFunction().method1)


def references_or_sources(scored: Scored) -> Against:
    return "references" if scored.references else "sources"


def bleu_metric(label: str, definition: str, against: Against) -> Metric:
    return Metric(
        label,
        definition,
        of_sentences=lambda scored: {
            name: each.astype(int).tolist() for name, each in _counts(scored, against).items()
        },
        from_means=bleu_from_means,
        needs=() if against == "sources" else (against,),
        alone=lambda scored: sentence_bleus(scored, against),
        libraries=("sacrebleu",),
    )


def harmonic(first: float, second: float) -> float:
    """The mean by which both papers' authors join a sentence's BLEU with a probability of its style."""
    return 2 * first * second / (first + second) if first + second else 0.0
