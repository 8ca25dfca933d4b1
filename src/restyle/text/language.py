"""Whether a sentence is in another language than a model's corpus. py3langid tells languages apart."""

from collections import Counter
from collections.abc import Container, Sequence

# Of a corpus, so many texts are looked at, and a language counts if this share of them seems to be in it.
SAMPLE, LEAST_SHARE = 500, 0.05
# In nats. Eight of the 4,000 sentences of Yelp's dev set seem foreign by more.
MARGIN = 10


def languages_of(texts: Sequence[str]) -> list[str]:
    # Loading its model takes a second.
    import py3langid

    sample = texts[:: max(len(texts) // SAMPLE, 1)]
    counts = Counter(py3langid.classify(text)[0] for text in sample)
    # Short texts are often mistaken, but not all of them together.
    together = py3langid.classify(" ".join(sample))[0]
    return sorted({together, *(name for name, count in counts.items() if count >= LEAST_SHARE * len(sample))})


def is_foreign(sentence: str, languages: Container[str]) -> bool:
    import py3langid

    ranked = py3langid.rank(sentence)
    return ranked[0][1] - next((score for name, score in ranked if name in languages), ranked[0][1]) > MARGIN
