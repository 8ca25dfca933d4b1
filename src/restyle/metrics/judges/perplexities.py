"""The RLS paper's Eq. 13. The end symbol counts as a word."""

import math
from collections.abc import Sequence


def symbols(sentence: str) -> int:
    return len(sentence.split()) + 1


def perplexities(sentences: Sequence[str], log_probabilities: Sequence[float]) -> list[float]:
    pairs = zip(sentences, log_probabilities, strict=True)
    return [math.exp(-total / symbols(sentence)) for sentence, total in pairs]
