"""Examples from text that has no pairs: sentences of opposite styles that happen to be nearly alike."""

from collections.abc import Sequence

from restyle.data.corpus import Corpus
from restyle.methods.text import kept_share
from restyle.text.symbols import SPECIALS, UNKNOWN

# Of each style. Every two of them are compared.
CANDIDATES = 2000
# A shorter sentence shows too little of what stays.
MIN_TOKENS = 7


def near_pairs(corpus: Corpus, styles: Sequence[str], count: int) -> list[tuple[str, str]]:
    """The likest pairs, with the first style first. No two of them share much of their wording."""
    first, second = (_candidates(corpus, style) for style in styles)
    closest = []
    for text, words in first.items():
        others = (other for other in second if other != text)
        other = max(
            others, key=lambda each: len(words & second[each]) / len(words | second[each]), default=None
        )
        if other:
            closest.append((text, other))
    chosen: list[tuple[str, str]] = []
    for pair in sorted(closest, key=lambda pair: -kept_share(*pair)):
        if len(chosen) < count and all(kept_share(pair[0], earlier) < 0.5 for earlier, _ in chosen):
            chosen.append(pair)
    return chosen


def _candidates(corpus: Corpus, style: str) -> dict[str, set[str]]:
    texts = [text for own, text in corpus if own == style]
    long = [text for text in texts if len(text.split()) >= MIN_TOKENS and SPECIALS[UNKNOWN] not in text]
    return {text: set(text.split()) for text in (long or texts)[:CANDIDATES]}
