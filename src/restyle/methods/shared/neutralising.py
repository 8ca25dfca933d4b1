"""What CycleRL and SMAE share."""

from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import nn

from restyle.data.batches import Example, for_each
from restyle.networks.settings import OptimiserSettings
from restyle.training.phase import Losses, Update

# Both papers' step size.
ADAGRAD_RATE = 0.6


def update(
    loss: Callable[[Any], Losses],
    parameters: Iterable[nn.Parameter],
    adam: OptimiserSettings | None,
    accumulator: float = 0.1,
    clip: float = 2,
) -> Update:
    """By Adam if there are settings for it, else by Adagrad."""
    if adam:
        return Update.adam(loss, parameters, adam)
    return Update(
        loss, torch.optim.Adagrad(parameters, ADAGRAD_RATE, initial_accumulator_value=accumulator), clip
    )


@torch.no_grad()
def confident(classifier: nn.Module, examples: list[Example], least: float) -> list[Example]:
    """Those whose style gets at least this probability. A style that would lose all keeps all."""
    odds = torch.tensor(for_each(classifier.eval(), [words for words, _, _ in examples]))
    sure = (odds * torch.tensor([2 * style - 1 for _, style, _ in examples])).sigmoid() >= least
    passed = list(zip(examples, sure.tolist(), strict=True))
    styles = {example[1] for example, kept in passed if kept}
    return [example for example, kept in passed if kept or example[1] not in styles]
