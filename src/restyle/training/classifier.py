"""The phase that trains a classifier, be it a method's own or a judge."""

from typing import Protocol

from torch import Tensor, nn

from restyle.data.batches import Batch, Sampler
from restyle.networks.devices import send
from restyle.networks.settings import OptimiserSettings
from restyle.training.phase import Check, Phase, Update


class Schedule(Protocol):
    @property
    def steps(self) -> int: ...

    @property
    def optimiser(self) -> OptimiserSettings: ...


def label_loss(classifier: nn.Module, batch: Batch) -> Tensor:
    """Mean of -log P(style | sentence), for a network that gives the log odds of the second style."""
    logits = classifier(batch)
    return nn.functional.binary_cross_entropy_with_logits(logits, send(batch.styles.float(), logits.device))


def classifier_phase(
    name: str, classifier: nn.Module, draw: Sampler, settings: Schedule, check: Check | None = None
) -> Phase:
    update = Update.adam(
        lambda batch: {"loss": label_loss(classifier, batch)}, classifier.parameters(), settings.optimiser
    )
    return Phase(name, settings.steps, draw, [update], check, counted=False)
