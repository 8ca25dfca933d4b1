"""The G-score, which the DAST paper describes in one way and computes in another."""

import math
from collections.abc import Hashable, Sequence
from statistics import fmean

from nltk.translate.bleu_score import SmoothingFunction, sentence_bleu


def smoothed_bleu(output: Sequence[Hashable], references: Sequence[Sequence[Hashable]]) -> float:
    """BLEU-4 of one sentence's tokens, from 0 to 1. An order without matches counts as 0.1 of a match."""
    return sentence_bleu(references, output, smoothing_function=SmoothingFunction().method1)


def harmonic(first: float, second: float) -> float:
    return 2 * first * second / (first + second) if first + second else 0.0


def g_scores(
    outputs: Sequence[str], references: Sequence[Sequence[str]], probabilities: Sequence[float]
) -> list[float]:
    """Of each sentence, from 0 to 100.

    Each is the harmonic mean of the judge's probability of the wanted style and the sentence's BLEU.
    """
    return [
        100 * harmonic(style, smoothed_bleu(output.split(), [each.split() for each in wanted]))
        for output, style, *wanted in zip(outputs, probabilities, *references, strict=True)
    ]


def printed_g_score(
    outputs: Sequence[str], references: Sequence[Sequence[str]], probabilities: Sequence[float]
) -> float:
    """What the paper's tables hold."""
    return fmean(g_scores(outputs, references, probabilities))


def geometric_g_score(s_acc: float, bleu: float) -> float:
    """What the paper's text describes."""
    return math.sqrt(s_acc * bleu)
