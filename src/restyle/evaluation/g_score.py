"""The G-score, which the DAST paper describes in one way and computes in another."""

import math
from collections.abc import Sequence
from statistics import fmean

from nltk.translate.bleu_score import SmoothingFunction, sentence_bleu


def printed_g_score(
    outputs: Sequence[str], references: Sequence[Sequence[str]], probabilities: Sequence[float]
) -> float:
    """What the paper's tables hold, from 0 to 100.

    It is the mean, over sentences, of the harmonic mean of the judge's probability of the wanted style and
    the sentence's BLEU-4, in which an order without matches counts as 0.1 of a match.
    """
    smoothing = SmoothingFunction().method1
    scores = []
    for output, style, *wanted in zip(outputs, probabilities, *references, strict=True):
        content = sentence_bleu(
            [each.split() for each in wanted], output.split(), smoothing_function=smoothing
        )
        scores.append(2 * style * content / (style + content) if style + content else 0.0)
    return 100 * fmean(scores)


def geometric_g_score(s_acc: float, bleu: float) -> float:
    """What the paper's text describes."""
    return math.sqrt(s_acc * bleu)
