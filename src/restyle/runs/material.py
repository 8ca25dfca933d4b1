from collections.abc import Sequence
from typing import Any

from restyle.data.batches import SOURCE, encode, encode_source
from restyle.data.corpus import Corpus, Dataset, Sentence
from restyle.data.subsets import stratified_order
from restyle.evaluation.judge import Judge
from restyle.evaluation.selection import selection
from restyle.methods.base import Material, Method


def material_for(
    method: Method[Any],
    own: Corpus,
    other: Corpus,
    target: Dataset,
    judge: Judge,
    seed: int,
    pairs: Sequence[tuple[Sentence, Sentence]] = (),
    **shared: Any,
) -> Material:
    """The target's subset `own` and the source's sentences `other` as numbers, with the checks on dev."""
    vocabulary, styles, settings = method.vocabulary, method.styles, method.settings.selection
    dev = stratified_order(target.split("dev"), 0)[: settings.sentences]
    return Material(
        target=encode(own, vocabulary, styles),
        source=encode_source(other, vocabulary, styles),
        dev=encode(dev, vocabulary, styles),
        selection=selection(method.transfer, dev, judge, settings),
        selection_to=[
            selection(method.transfer, [each for each in dev if each.style != to], judge, settings)
            for to in styles
        ],
        seed=seed,
        pairs=[
            (vocabulary.encode(given.text), styles.index(given.style), SOURCE, vocabulary.encode(wanted.text))
            for pair in pairs
            for given, wanted in (pair, pair[::-1])
        ],
        **shared,
    )
