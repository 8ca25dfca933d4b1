"""The DAST paper's metrics, with the variants of BLEU and the chrF that later papers report.

The paper has two G-scores: `G_SCORE` is the one in its tables, and `G_GEOMETRIC` the one in its text.
"""

import math
from collections.abc import Mapping, Sequence
from statistics import fmean

import numpy as np

from restyle.metrics.bleu import (
    bleu_metric,
    corpus_bleu,
    harmonic,
    references_or_sources,
    sentence_bleus,
)
from restyle.metrics.declaration import Array, Metric, Scored, hits, probabilities
from restyle.metrics.ngrams import overlap

# chrF's n-grams have up to so many characters, and its recall weighs so many times its precision.
CHRF_ORDERS, BETA = 6, 2

# chrF's counts for each order: the output's n-grams, the reference's, and their matches.
CHRF_COUNTS = [
    f"{count}{order}" for order in range(1, CHRF_ORDERS + 1) for count in ("ngrams", "wanted", "matches")
]


S_ACC = Metric(
    "S-acc",
    "The percent of outputs that the style judge gives the wanted style.",
    of_sentences=lambda scored: hits(scored, "style", scored.to, 100),
    needs=("style",),
)


S_ACC_PEOPLE = Metric(
    "S-acc, people's labels",
    "S-acc on a model-labelled corpus, by a judge that learnt only from other sentences, which people rated.",
    of_sentences=lambda scored: hits(scored, "people", scored.to, 100),
    needs=("people",),
    note="The second S-acc is from a judge that learnt only from people's ratings of other sentences. "
    "It is no human rating, and the table of judges has its accuracy.",
    openers={"people": "restyle.metrics.classifier_judge:Judge.load"},
)


D_ACC = Metric(
    "D-acc",
    "The percent of outputs that the domain judge takes for the target domain, and not for the source. "
    "A dash means that there is no source to tell it from.",
    of_sentences=lambda scored: hits(scored, "domain", ["target"] * len(scored.outputs), 100),
    needs=("domain",),
)


HBLEU = bleu_metric(
    "hBLEU",
    "Corpus BLEU-4 against the human rewrites. A copy of the input scores high.",
    against="references",
)


SELF_BLEU = bleu_metric(
    "Self-BLEU", "Corpus BLEU-4 against the inputs, which shows how much of them is kept.", against="sources"
)


def _harmonic_means(scored: Scored) -> list[float]:
    styles = probabilities(scored, "style", scored.to)
    bleus = sentence_bleus(scored, references_or_sources(scored))
    return [100 * harmonic(style, bleu / 100) for style, bleu in zip(styles, bleus, strict=True)]


def _filled_harmonic_means(scored: Scored) -> list[float]:
    """Score each sentence. One without a reference gets the others' mean, so that it does not move that."""
    scores = _harmonic_means(scored)
    mean = fmean([each for each in scores if not math.isnan(each)] or [0])
    return [mean if math.isnan(each) else each for each in scores]


G_SCORE = Metric(
    "G-score",
    "For each sentence, the harmonic mean of the judge's probability of the wanted style and of its BLEU "
    "against the human rewrites, or without those against the input. Then the mean of these.",
    of_sentences=_filled_harmonic_means,
    alone=_harmonic_means,
    needs=("style",),
    libraries=("nltk",),
)


def _geometric_mean(scored: Scored) -> float:
    accuracy = fmean(hits(scored, "style", scored.to, 100))
    return math.sqrt(accuracy * corpus_bleu(scored, references_or_sources(scored)))


def _geometric_means(scored: Scored) -> list[float]:
    bleus = sentence_bleus(scored, references_or_sources(scored))
    accuracies = hits(scored, "style", scored.to, 100)
    return [math.sqrt(accuracy * bleu) for accuracy, bleu in zip(accuracies, bleus, strict=True)]


G_GEOMETRIC = Metric(
    "G geometric",
    "The square root of S-acc × hBLEU, or without human rewrites of S-acc × self-BLEU.",
    of_corpus=_geometric_mean,
    alone=_geometric_means,
    needs=("style",),
)


BLEU_ALL_REFERENCES = bleu_metric(
    "BLEU, all references",
    "Corpus BLEU-4 against hBLEU's human rewrites and those that were collected later. Yelp has four in all.",
    against="all_references",
)


def _chrf_counts(scored: Scored) -> dict[str, Sequence[float]]:
    """Count each output's character n-grams against the reference that suits it best, as sacrebleu does."""

    def count() -> Sequence[Sequence[float]]:
        texts = [["".join(text.split()) for text in each] for each in (scored.outputs, *scored.references)]
        lengths, matches = overlap(texts, CHRF_ORDERS)
        ngrams = np.maximum(lengths[:, None] - np.arange(CHRF_ORDERS)[:, None], 0)
        wanted = ngrams[:, :, 1:]
        counts = np.stack([ngrams[:, :, :1] * (wanted > 0), wanted, matches[:, :, 1:]], 2)
        counts = counts.reshape(len(lengths), len(CHRF_COUNTS), len(scored.references)).transpose(0, 2, 1)
        best = np.where(lengths[:, 1:] > 0, _chrf(counts), -1).argmax(1)
        return counts[np.arange(len(best)), best].tolist()

    return dict(zip(CHRF_COUNTS, zip(*scored.remember("chrf", count), strict=True), strict=True))


def _chrf(counts: Array) -> Array:
    """Compute chrF from `CHRF_COUNTS` in the last axis. An order that either side lacks is left out."""
    ngrams, wanted, matches = (counts[..., start::3] for start in range(3))
    has = (ngrams > 0) & (wanted > 0)
    with np.errstate(divide="ignore", invalid="ignore"):
        precision, recall = (
            np.where(has, matches / each, 0).sum(-1) / has.sum(-1) for each in (ngrams, wanted)
        )
        return np.nan_to_num(100 * (1 + BETA**2) * precision * recall / (BETA**2 * precision + recall))


def _chrf_from_means(means: Mapping[str, Array]) -> Array:
    return _chrf(np.column_stack([means[name] for name in CHRF_COUNTS]))


CHRF = Metric(
    "chrF",
    "The F-score of character n-grams against the human rewrites. Tokenisation does not move it.",
    of_sentences=_chrf_counts,
    from_means=_chrf_from_means,
    needs=("references",),
    libraries=("sacrebleu",),
)
