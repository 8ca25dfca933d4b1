"""Seeded, stratified, nested samples."""

import hashlib
from collections import defaultdict
from typing import Literal

from restyle.data.corpus import Corpus, Dataset, require_both_styles

MAX_DRAWN = 1000


def drawn_size(wanted: int | Literal["tenth"], pool: int) -> int:
    """Of a dev or test split that is drawn from a pool of this size."""
    return min(max(pool // 10, 2), MAX_DRAWN) if wanted == "tenth" else wanted


def stratified_order(corpus: Corpus, seed: int) -> Corpus:
    """Shuffle so that every prefix has the corpus's mix of styles, to within one sentence.

    The shuffle sorts by a hash, because libraries do not promise the same random stream in every version.
    """
    by_style = defaultdict(list)
    for index, sentence in enumerate(corpus):
        by_style[sentence.style].append((hashlib.sha256(f"{seed} {index}".encode()).digest(), sentence))
    placed = [
        ((rank + 0.5) / len(group), sentence)
        for group in by_style.values()
        for rank, (_, sentence) in enumerate(sorted(group))
    ]
    return [sentence for _, sentence in sorted(placed)]


def subset(dataset: Dataset, fraction: float, seed: int) -> Corpus:
    """A share of the paper's training set, capped by the pool. Smaller shares lie within larger ones."""
    pool = dataset.split("train")
    size = round(fraction * (dataset.record["paper_size"] or len(pool)))
    chosen = stratified_order(pool, seed)[:size]
    if pairs := dataset.one_way_pairs():
        chosen = _with_rewrites(pool, chosen, pairs, dataset.styles[0], seed)
    what = f"Fraction {fraction:g} of {dataset.record['name']} ({len(chosen)} sentences)"
    require_both_styles(chosen, dataset.styles, what)
    return dataset.for_training(chosen)


def _with_rewrites(
    pool: Corpus, chosen: Corpus, pairs: list[tuple[str, str]], first: str, seed: int
) -> Corpus:
    """The chosen sentences of the first style and their own rewrites, so that no pair is parted."""
    given = {sentence for sentence in chosen if sentence.style == first}
    texts = {sentence.text.lower() for sentence in given}
    rewrites = {rewrite.lower() for text, rewrite in pairs if text.lower() in texts}
    order = stratified_order(pool, seed)
    return [
        each for each in order if each in given or (each.style != first and each.text.lower() in rewrites)
    ]
