import math
from collections.abc import Sequence
from statistics import fmean


def sentence_perplexity(output: str, log_probability: float) -> float:
    """The RLS paper's Eq. 13. The end symbol counts as a word."""
    return math.exp(-log_probability / (len(output.split()) + 1))


def perplexities(outputs: Sequence[str], log_probabilities: Sequence[float]) -> dict[str, float]:
    """The mean over sentences, and the same formula on all of them as one text."""
    words = sum(len(output.split()) + 1 for output in outputs)
    return {
        "perplexity": fmean(map(sentence_perplexity, outputs, log_probabilities)),
        "perplexity_pooled": math.exp(-sum(log_probabilities) / words),
    }
