"""Labelling sentences by a model that is fitted to people's ratings. The result is model-labelled."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from restyle.data.corpus import Corpus, Sentence, texts
from restyle.data.readers import MIN_RATING, read_ratings
from restyle.data.registry import Labeller
from restyle.data.tokens import identity
from restyle.errors import RestyleError

Predictor = Callable[[Sequence[str]], NDArray[np.float64]]

# Rating this many sentences at a time bounds the memory that their n-grams take.
CHUNK = 20_000


def fit(rated: Sequence[tuple[float, str]]) -> Predictor:
    """Fit a ridge regression from a sentence's character n-grams to its mean rating."""
    # These take a second to import, which the other data sets need not wait for.
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import Ridge

    ngrams = TfidfVectorizer(analyzer="char", ngram_range=(1, 5), min_df=2, sublinear_tf=True, use_idf=False)
    ridge = Ridge().fit(ngrams.fit_transform(f" {text} " for _, text in rated), [each for each, _ in rated])

    def predict(sentences: Sequence[str]) -> NDArray[np.float64]:
        chunks = (sentences[start : start + CHUNK] for start in range(0, len(sentences), CHUNK))
        found = [ridge.predict(ngrams.transform(f" {text} " for text in chunk)) for chunk in chunks]
        return np.concatenate([np.empty(0), *found])

    return predict


def label(
    pool: Corpus, labeller: Labeller, styles: tuple[str, str], max_words: int
) -> tuple[Corpus, dict[str, float]]:
    """Label the sentences whose predicted rating is clear, and measure the labeller against people.

    It is measured on all held-out sentences, and on those that are as short as the pool's.
    """
    from scipy.stats import spearmanr

    rated, held_out = (
        [each for part in parts for each in read_ratings(part)]
        for parts in (labeller.ratings, labeller.held_out)
    )
    banned = {identity(text) for _, text in held_out}
    rated = [(rating, text) for rating, text in rated if identity(text) not in banned]
    short = [(rating, text) for rating, text in held_out if len(text.split()) <= max_words]
    if min(len(rated), len(short)) < 2:
        raise RestyleError(
            f"{labeller.ratings[0].location}: the labeller has {len(rated)} rated sentences to learn from, "
            f"and {len(short)} held-out ones of up to {max_words} tokens. It needs at least two of each."
        )
    predict = fit(rated)
    figures: dict[str, float] = {"rated": len(rated)}
    for suffix, some in (("", held_out), ("_short", short)):
        ratings, sentences = zip(*some, strict=True)
        figures[f"held_out{suffix}"] = len(some)
        figures[f"spearman{suffix}"] = round(float(spearmanr(predict(sentences), ratings).statistic), 4)
    found = zip(predict(texts(pool)).tolist(), texts(pool), strict=True)
    return [Sentence(styles[each > 0], text) for each, text in found if abs(each) > MIN_RATING], figures


def describe(figures: Mapping[str, float]) -> str:
    return (
        f"Its labeller has a Spearman of {figures['spearman']:.3f} with people on {figures['held_out']:,} "
        f"held-out sentences, and of {figures['spearman_short']:.3f} on the {figures['held_out_short']:,} "
        "that are as short as the pool's."
    )
