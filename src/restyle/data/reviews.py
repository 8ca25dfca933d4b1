"""Labelled sentences from labelled reviews.

A review's label says little about most of its sentences. As in the DAST paper, a classifier decides which
to keep, so the result is model-labelled.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable

from restyle.data.corpus import Corpus, Sentence
from restyle.text.treebank import tokenise

MIN_WORDS = 3
# Log odds that a sentence needs in favour of its review's label: about 2.7 to 1.
MIN_EVIDENCE = 1.0
# Pseudo-count of each word. A large one keeps names and other rare words from deciding.
SMOOTHING = 20

_BOUNDARY = re.compile(r"<br\s*/?>|(?<=[.!?])(?<!\bmr\.)(?<!\bmrs\.)(?<!\bdr\.)(?<!\b[a-z]\.)\s+")


def cut(review: str, max_words: int) -> list[str]:
    pieces = (piece for piece in _BOUNDARY.split(review.lower()) if len(piece.split()) <= max_words)
    sentences = (tokenise(piece) for piece in pieces)
    return [sentence for sentence in sentences if MIN_WORDS <= len(sentence.split()) <= max_words]


def keep_clear(corpus: Corpus, styles: tuple[str, str]) -> Corpus:
    """Keep the sentences whose label naive Bayes confirms, each judged without its own counts."""
    counts: dict[str, Counter[str]] = {style: Counter() for style in styles}
    for style, text in corpus:
        counts[style].update(set(text.split()))
    totals = {style: max(counts[style].total(), 1) for style in styles}

    def evidence(sentence: Sentence) -> float:
        own, other = styles if sentence.style == styles[0] else styles[::-1]
        scale = totals[own] / totals[other]
        return math.fsum(
            math.log((counts[own][word] - 1 + SMOOTHING) / (counts[other][word] * scale + SMOOTHING))
            for word in set(sentence.text.split())
        )

    return [sentence for sentence in corpus if evidence(sentence) >= MIN_EVIDENCE]


def sentences_of(reviews: Iterable[Sentence], styles: tuple[str, str], max_words: int) -> Corpus:
    pieces = (Sentence(style, text) for style, review in reviews for text in cut(review, max_words))
    return keep_clear(list(dict.fromkeys(pieces)), styles)
