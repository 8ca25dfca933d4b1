"""BLEU-4 as the DAST paper computed it: cased, and on the tokens as they are.

The libraries are imported when they are used, since planning reads every metric's declaration.
"""

import math
from collections.abc import Hashable, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

ORDERS = range(1, 5)


@cache
def _sacrebleu() -> Any:
    from sacrebleu import BLEU

    return BLEU(tokenize="none", smooth_method="none", force=True)


def of_each_output(references: Sequence[Sequence[str]]) -> list[list[str]]:
    """From sets of references to each sentence's own. A blank line means that it has none in that set."""
    return [[each for each in row if each.strip()] for row in zip(*references, strict=True)]


def bleu(outputs: Sequence[str], references: Sequence[Sequence[str]]) -> float:
    """Corpus BLEU from 0 to 100, unsmoothed. `references` holds sets, each aligned with `outputs`."""
    sums = {name: sum(values) for name, values in bleu_counts(outputs, references).items()}
    matches, ngrams = ([sums[f"{name}{order}"] for order in ORDERS] for name in ("matches", "ngrams"))
    # Its corpus_score would hold the n-grams of all references at once.
    found = _sacrebleu().compute_bleu(matches, ngrams, sums["length"], sums["reference_length"])
    # Rounding in its logarithms can put a perfect score just above 100.
    return min(found.score, 100.0)


def bleu_counts(outputs: Sequence[str], references: Sequence[Sequence[str]]) -> dict[str, list[int]]:
    """What each sentence adds to the sums from which corpus BLEU is made. Without a reference, nothing."""
    found = [
        _sacrebleu().corpus_score([output if wanted else ""], [[each] for each in wanted or [""]])
        for output, wanted in zip(outputs, of_each_output(references), strict=True)
    ]
    return {
        "length": [each.sys_len for each in found],
        "reference_length": [each.ref_len for each in found],
        **{f"matches{order}": [each.counts[order - 1] for each in found] for order in ORDERS},
        **{f"ngrams{order}": [each.totals[order - 1] for each in found] for order in ORDERS},
    }


def bleu_from_means(means: Mapping[str, NDArray[np.float64]]) -> NDArray[np.float64]:
    """Corpus BLEU from the means of `bleu_counts`."""
    with np.errstate(divide="ignore", invalid="ignore"):
        brevity = np.minimum(1 - means["reference_length"] / means["length"], 0)
        precisions = [means[f"matches{order}"] / means[f"ngrams{order}"] for order in ORDERS]
        return np.nan_to_num(100 * np.exp(brevity + np.log(precisions).mean(0)))


def smoothed_bleu(output: Sequence[Hashable], references: Sequence[Sequence[Hashable]]) -> float:
    """BLEU of one sentence's tokens, from 0 to 1. An order without matches counts as 0.1 of a match."""
    from nltk.translate.bleu_score import SmoothingFunction, sentence_bleu

    return sentence_bleu(references, output, smoothing_function=SmoothingFunction().method1)


def harmonic(first: float, second: float) -> float:
    """The mean by which both papers' authors join a sentence's BLEU with a probability of its style."""
    return 2 * first * second / (first + second) if first + second else 0.0


def sentence_bleus(outputs: Sequence[str], references: Sequence[Sequence[str]]) -> list[float]:
    """Each output's smoothed BLEU, from 0 to 100. Without a reference it is NaN."""
    return [
        100 * smoothed_bleu(output.split(), [each.split() for each in wanted]) if wanted else math.nan
        for output, wanted in zip(outputs, of_each_output(references), strict=True)
    ]
