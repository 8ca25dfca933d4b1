"""The numbers from which the heads judge an output. Each text must be in the plain form, and not empty."""

import re
from collections.abc import Sequence

import numpy as np
from sacrebleu import CHRF

from restyle.metrics.declaration import Array
from restyle.metrics.success.form import plain_form
from restyle.metrics.success.models import OPPOSITES, SIGNS, is_sentiment
from restyle.metrics.success.reader import BETWEEN, Reader

# An output that is this much less probable than its source, in nats, is as bad as any.
WORST_LOSS = 30
# Two sentences that share only these are not about the same thing for that.
_FUNCTION_WORDS = """
a an the this that these those and or but so if as than not no very too just also there here
i me my we us our you your he him his she her it its they them their s t m d re ve ll
am is are was were be been have has had do does did will would can could
at by for from in into of off on out to up with"""
FUNCTION_WORDS = frozenset(_FUNCTION_WORDS.split())

_ANCHORS = [text for pair in OPPOSITES for text in pair]


def read_sources(reader: Reader, sources: Sequence[str]) -> None:
    """Do the part of `features` that is the same for every system."""
    plain = list(filter(None, map(plain_form, sources)))
    reader.read("encoder", [*_ANCHORS, *plain])
    reader.read("language_model", plain)


def features(
    reader: Reader, outputs: Sequence[str], sources: Sequence[str], to: Sequence[str], entailment: bool
) -> dict[str, Array]:
    """A value of each feature for each output. Those of sentiment are there only if that is the style.

    `written` is 0 where the output or its source has no word. The other features are 0 there too.
    """
    pairs = [
        (plain_form(output), plain_form(source)) for output, source in zip(outputs, sources, strict=True)
    ]
    written = np.array([all(pair) for pair in pairs])
    # A model cannot read nothing, so such a pair borrows a sentence.
    ours, theirs = zip(*(pair if all(pair) else (_ANCHORS[0], _ANCHORS[0]) for pair in pairs), strict=True)
    signs = np.array([SIGNS[style.casefold()] for style in to]) if is_sentiment(to) else None
    found = (
        _of_words(ours, theirs) | _of_meaning(reader, ours, theirs, signs) | _of_fluency(reader, ours, theirs)
    )
    if signs is not None:
        found["sentiment"] = signs * reader.read("sentiment", ours)[:, 0]
    if entailment:
        found |= _of_entailment(reader, ours, theirs)
    return {"written": written.astype(float)} | {
        name: np.where(written, each, 0) for name, each in found.items()
    }


def _of_words(outputs: Sequence[str], sources: Sequence[str]) -> dict[str, Array]:
    chrf, rows = CHRF(), []
    for output, source in zip(outputs, sources, strict=True):
        ours, theirs = (re.findall(r"\w+", text.lower()) for text in (output, source))
        row = {
            "copied": ours == theirs,
            "overlap": chrf.sentence_score(output, [source]).score / 100,
            "shares_a_word": bool(set(ours) & set(theirs) - FUNCTION_WORDS),
            "log_length": np.log(len(ours)),
            "repetition": 1 - len(set(ours)) / len(ours),
            "source_repetition": 1 - len(set(theirs)) / len(theirs),
        }
        rows.append(row)
    return {name: np.array([row[name] for row in rows], dtype=float) for name in rows[0]}


def _of_meaning(
    reader: Reader, outputs: Sequence[str], sources: Sequence[str], signs: Array | None
) -> dict[str, Array]:
    embeddings = reader.read("encoder", [*_ANCHORS, *outputs, *sources])
    anchors = embeddings[: len(_ANCHORS)]
    ours, theirs = np.split(embeddings[len(_ANCHORS) :], 2)
    axis = _unit((anchors[::2] - anchors[1::2]).mean(0))
    our_rest, their_rest = (_unit(each - np.outer(each @ axis, axis)) for each in (ours, theirs))
    found = {"cosine": (ours * theirs).sum(1), "cosine_without_sentiment": (our_rest * their_rest).sum(1)}
    if signs is not None:
        found |= {"polarity": signs * (ours @ axis), "source_polarity": signs * (theirs @ axis)}
    return found


def _of_entailment(reader: Reader, outputs: Sequence[str], sources: Sequence[str]) -> dict[str, Array]:
    """The first is low if the output adds something, and the second if it loses something."""
    pairs = [*zip(sources, outputs, strict=True), *zip(outputs, sources, strict=True)]
    forwards, backwards = np.split(reader.read("entailment", list(map(BETWEEN.join, pairs)))[:, 0], 2)
    return {"follows_from_source": forwards, "implies_source": backwards}


def _of_fluency(reader: Reader, outputs: Sequence[str], sources: Sequence[str]) -> dict[str, Array]:
    ours, theirs = np.split(reader.read("language_model", [*outputs, *sources]), 2)
    return {
        "probability_lost": np.clip(theirs[:, 0] - ours[:, 0], 0, WORST_LOSS),
        "lift": ours[:, 1],
        "source_lift": theirs[:, 1],
        "shortfall": ours[:, 2],
        "source_shortfall": theirs[:, 2],
    }


def _unit(vectors: Array) -> Array:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
