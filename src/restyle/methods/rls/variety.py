"""A reward beyond the paper's, against a generator that answers every input with the same word."""

from collections import Counter, defaultdict
from collections.abc import Sequence


def variety(sources: Sequence[str], outputs: Sequence[str], to: str) -> list[float]:
    """Minus the share of the other inputs' outputs that add the same word, for the commonest word added.

    Each input counts equally, however many rollouts it has. An output that adds no word scores 0.
    """
    added = [
        set(output.split()) - set(source.split()) for source, output in zip(sources, outputs, strict=True)
    ]
    outputs_of = Counter(sources)
    # For each word and input, the share of that input's outputs that add the word.
    shares: defaultdict[str, defaultdict[str, float]] = defaultdict(lambda: defaultdict(float))
    for source, words in zip(sources, added, strict=True):
        for word in words:
            shares[word][source] += 1 / outputs_of[source]

    def elsewhere(word: str, source: str) -> float:
        others = sum(share for other, share in shares[word].items() if other != source)
        return others / max(len(outputs_of) - 1, 1)

    return [
        -max((elsewhere(word, source) for word in words), default=0)
        for source, words in zip(sources, added, strict=True)
    ]
