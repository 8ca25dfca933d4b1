"""The word mover's distance timed beside gensim's."""

import logging
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import torch
from gensim.models import KeyedVectors

from restyle.benchmarks.measure import CPU, alternate, compared, seconds
from restyle.data.batches import Sampler, encode
from restyle.data.corpus import Dataset
from restyle.data.vectors import Vectors
from restyle.errors import RestyleError
from restyle.methods.rls import RlsSettings
from restyle.methods.rls.method import Rls
from restyle.methods.rls.rewards import Evaluator, Pair, WordMover
from restyle.training.checkpoint import load_weights

log = logging.getLogger(__name__)

ROLLOUT_STEPS = 10

TOLERANCE = 1e-6


@torch.no_grad()
def real_rollouts(
    settings: RlsSettings, target: Dataset, stages: Mapping[str, str]
) -> tuple[list[Pair], Vectors]:
    """Sample the distinct pairs that REINFORCE would score in its first steps in each direction, on dev."""
    evaluator = Evaluator.load(Path(stages["evaluator"]))
    method, pairs = Rls(settings, evaluator.vocabulary, target.styles), []
    load_weights(method.generators, Path(stages["generator"]))
    dev = encode(target.split("dev"), method.vocabulary, target.styles)
    torch.manual_seed(0)
    for to in (0, 1):
        draw = Sampler([each for each in dev if each[1] != to], settings.rls.reinforce.batch_size, 0)
        for batch in map(draw, range(ROLLOUT_STEPS)):
            _, _, rollouts = method.explore(to, batch)
            pairs += method.pairs(batch, rollouts.rows.repeat_interleave(rollouts.count), rollouts.sentences)
    vectors = evaluator.word_vectors()
    # Without a known word, gensim gives infinity and a warning.
    return [pair for pair in dict.fromkeys(pairs) if all(map(vectors.rows, pair))], vectors


def wmd_row(pairs: list[Pair], vectors: Vectors, rounds: int) -> dict[str, object]:
    """Time our word mover's distance beside gensim's, after checking that both agree."""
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
    times = alternate([partial(seconds, work, CPU.device) for work in works], rounds)
    log.info("wmd: %d pairs, which differ from gensim's by at most %.1e", len(pairs), difference)
    return {
        "benchmark": "wmd",
        "device": "cpu",
        "processor": CPU.describe()["processor"],
        "exact": "true",
        **compared(times, len(pairs)),
        "precision": "fp64",
        "threads": 1,
    }
