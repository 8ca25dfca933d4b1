"""What the judges say of a system's outputs. Several metrics read each answer."""

import math
from collections.abc import Sequence

from restyle.metrics.declaration import Scored


def probabilities(scored: Scored, judge: str, labels: Sequence[str]) -> Sequence[float]:
    """That each output has its label, by a classifier."""
    return scored.remember(judge, lambda: scored.judges[judge].probabilities(scored.outputs, labels))


def hits(scored: Scored, judge: str, labels: Sequence[str], worth: int) -> list[int]:
    """`worth` for each output that the classifier gives its label, and otherwise 0."""
    return [worth if probability > 0.5 else 0 for probability in probabilities(scored, judge, labels)]


def log_probabilities(scored: Scored) -> Sequence[float]:
    """Of each output and its end symbol, under the language model of the wanted style."""
    judge = scored.judges["fluency"]
    return scored.remember("fluency", lambda: judge.log_probabilities(scored.outputs, scored.to))


def symbols(sentence: str) -> int:
    """The end symbol counts as a word."""
    return len(sentence.split()) + 1


def perplexities(sentences: Sequence[str], log_probabilities: Sequence[float]) -> list[float]:
    """The RLS paper's Eq. 13."""
    pairs = zip(sentences, log_probabilities, strict=True)
    return [math.exp(-total / symbols(sentence)) for sentence, total in pairs]
