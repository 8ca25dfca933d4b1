"""Our word mover's distance beside gensim's, on the rollouts of a pre-trained RLS generator."""

import logging
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import torch
from gensim.models import KeyedVectors

from restyle.benchmarks.measure import alternate, compared, seconds
from restyle.data.batches import Sampler, encode
from restyle.data.corpus import Dataset
from restyle.data.vectors.table import Vectors
from restyle.errors import RestyleError
from restyle.methods.rls.evaluator import Evaluator
from restyle.methods.rls.method import Rls
from restyle.methods.rls.rewards import Pair
from restyle.methods.rls.settings import RlsSettings
from restyle.methods.rls.wmd import WordMover
from restyle.training.hardware import Hardware
from restyle.training.weights import load_weights

log = logging.getLogger(__name__)

STEPS = 10
TOLERANCE = 1e-6


@torch.no_grad()
def real_rollouts(
    settings: RlsSettings, target: Dataset, stages: Mapping[str, str]
) -> tuple[list[Pair], Vectors]:
    """What REINFORCE would score in its first steps in each direction, on dev. Repeats are left out."""
    evaluator = Evaluator.load(Path(stages["evaluator"]))
    method, pairs = Rls(settings, evaluator.vocabulary, target.styles), []
    load_weights(method.generators, Path(stages["generator"]))
    dev = encode(target.split("dev"), method.vocabulary, target.styles)
    torch.manual_seed(0)
    for to in (0, 1):
        draw = Sampler([each for each in dev if each[1] != to], settings.rls.reinforce.batch_size, 0)
        for batch in map(draw, range(STEPS)):
            _, _, rollouts = method.explore(to, batch)
            pairs += method.pairs(batch, rollouts.rows.repeat_interleave(rollouts.count), rollouts.sentences)
    vectors = evaluator.word_vectors()
    # Without a known word, gensim gives infinity and a warning.
    return [pair for pair in dict.fromkeys(pairs) if all(map(vectors.rows, pair))], vectors


def wmd_row(pairs: list[Pair], vectors: Vectors, rounds: int) -> dict[str, object]:
    keyed = KeyedVectors(vectors.table.shape[1])
    keyed.add_vectors(vectors.words, vectors.table)

    def theirs(first: str, second: str) -> float:
        return keyed.wmdistance(first.split(), second.split(), norm=False)

    def each(distance: Callable[[str, str], float]) -> list[float]:
        return [distance(*pair) for pair in pairs]

    works = [partial(each, theirs), partial(each, WordMover(vectors).distance)]
    difference = max(abs(a - b) for a, b in zip(*(work() for work in works), strict=True))
    if difference > TOLERANCE:
        raise RestyleError(f"A word mover's distance differs from gensim's by {difference:g}.")
    cpu = Hardware(torch.device("cpu"), False)
    times = alternate([partial(seconds, work, cpu.device) for work in works], rounds)
    log.info("wmd: %d pairs, which differ from gensim's by at most %.1e", len(pairs), difference)
    return {
        "benchmark": "wmd",
        "device": "cpu",
        "processor": cpu.describe()["processor"],
        "exact": "true",
        **compared(times, len(pairs)),
        "precision": "fp64",
        "threads": 1,
    }
