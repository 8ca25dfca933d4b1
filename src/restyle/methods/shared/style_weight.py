"""The weight of the style loss under `style.weight: auto`.

With a fixed weight, a method goes on trading content for style after dev has passed the threshold, and the
weight that just reaches it depends on the method and on how much text there is.
"""

import math
from dataclasses import replace

import torch
from torch import Tensor, nn

from restyle.training.phase import Check, Verdict

FIRST, LOWEST, HIGHEST = 1.0, 0.05, 30.0
# It aims this many points above the threshold, so that most checkpoints qualify.
MARGIN = 0.5
# The change in the weight's logarithm for each point of S-acc that is missing, and the most at one check.
GAIN, LARGEST_CHANGE = 0.08, 0.4


def next_weight(weight: float, s_acc: float, threshold: float) -> float:
    change = min(max(GAIN * (threshold + MARGIN - s_acc), -LARGEST_CHANGE), LARGEST_CHANGE)
    return min(max(weight * math.exp(change), LOWEST), HIGHEST)


class SteeredWeight(nn.Module):
    """Its value is a buffer, so that a checkpoint holds it."""

    value: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("value", torch.tensor(FIRST))

    def steered_by(self, check: Check, threshold: float) -> Check:
        """The same check, which now also sets the weight for the steps that follow it."""

        def measure() -> Verdict:
            verdict = check.measure()
            self.value.fill_(next_weight(self.value.item(), verdict.values["dev_s_acc"], threshold))
            return verdict

        return replace(check, measure=measure)
