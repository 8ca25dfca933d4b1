"""Seeded, stratified, nested samples."""

import hashlib
from collections import defaultdict

from restyle.data.corpus import Corpus, Dataset, require_both_styles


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
    what = f"Fraction {fraction:g} of {dataset.record['name']} ({len(chosen)} sentences)"
    require_both_styles(chosen, dataset.styles, what)
    return chosen
