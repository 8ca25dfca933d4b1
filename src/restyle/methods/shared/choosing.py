"""Choosing one number of a method on dev."""

from collections.abc import Sequence

from torch import Tensor

from restyle.training.phase import Check, Phase, Verdict


def weight_phase(weight: Tensor, weights: Sequence[float], selection: Check) -> Phase:
    """Each of the weights is a checkpoint. They are tried in turn, until one is no better than the last."""

    def measure() -> Verdict:
        verdict = selection.measure()
        return Verdict(verdict.rank, {**verdict.values, "weight": round(float(weight), 6)})

    check = Check(measure, every=1, patience=1)
    return Phase("weight", len(weights), lambda step: weight.fill_(weights[step]), [], check)
