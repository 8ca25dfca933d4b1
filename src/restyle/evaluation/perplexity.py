import math
from collections.abc import Sequence
from statistics import fmean


def perplexities(outputs: Sequence[str], log_probabilities: Sequence[float]) -> dict[str, float]:
    """The mean of the RLS paper's Eq. 13 over sentences, and the same formula on all of them as one text.

    The end symbol counts as a word.
    """
    lengths = [len(output.split()) + 1 for output in outputs]
    each = (math.exp(-total / length) for total, length in zip(log_probabilities, lengths, strict=True))
    return {"perplexity": fmean(each), "perplexity_pooled": math.exp(-sum(log_probabilities) / sum(lengths))}
