"""The weighted sum of rewards in Eq. 9. A user's own reward is a function with the evaluator's signature."""

import pkgutil
from collections.abc import Callable, Mapping, Sequence

import numpy as np
import torch
from torch import Tensor

from restyle.errors import RestyleError
from restyle.methods.rls.evaluator import Evaluator
from restyle.methods.rls.settings import PAPER_REWARDS
from restyle.methods.rls.variety import variety

# From inputs, outputs and the wanted style, to a number for each output. Higher is better.
Reward = Callable[[Sequence[str], Sequence[str], str], Sequence[float]]
# An input and an output.
Pair = tuple[str, str]


def _find(name: str, evaluator: Evaluator) -> Reward:
    if name == "variety":
        return variety
    try:
        return getattr(evaluator, name) if name in PAPER_REWARDS else pkgutil.resolve_name(name)
    except (ImportError, AttributeError) as error:
        raise RestyleError(f"Cannot load the reward {name}: {error}.") from error


class Rewards:
    def __init__(self, weights: Mapping[str, float], evaluator: Evaluator, to: str) -> None:
        self._weights, self._to = weights, to
        self._functions = {name: _find(name, evaluator) for name in weights}

    def __call__(
        self, rollouts: Sequence[Pair], references: Sequence[Pair]
    ) -> tuple[Tensor, dict[str, Tensor]]:
        """The total of each rollout, then of each reference; and the references' mean under each reward.

        A pair that occurs several times is scored once. A reward of weight 0 only watches the references.
        """
        distinct = list(dict.fromkeys([*references, *rollouts]))
        place = {pair: index for index, pair in enumerate(distinct)}
        totals, means = torch.zeros(len(distinct)), {}
        for name, weight in self._weights.items():
            scores = self._score(name, distinct if weight else distinct[: len(set(references))])
            totals[: len(scores)] += weight * scores
            means[f"reward_{name}"] = scores[[place[pair] for pair in references]].mean()
        return totals[[place[pair] for pair in (*rollouts, *references)]], means

    def _score(self, name: str, pairs: Sequence[Pair]) -> Tensor:
        sources, outputs = map(list, zip(*pairs, strict=True))
        given = self._functions[name](sources, outputs, self._to)
        try:
            return torch.from_numpy(np.asarray_chkfinite(given, np.float32).reshape(len(pairs)))
        except (TypeError, ValueError) as error:
            raise RestyleError(
                f"The reward {name} must return one finite number for each of {len(pairs)} outputs ({error})."
            ) from error
