"""How a method describes its training to the loop, and the phases that several methods use."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, Self

import torch
from torch import Tensor, nn

from restyle.data.batches import Batch, Example, Sampler
from restyle.networks.devices import send
from restyle.networks.layers import LanguageModel
from restyle.networks.settings import LanguageModelSettings, OptimiserSettings
from restyle.networks.softmax import init_output_bias
from restyle.training.hardware import Hardware

# This many dev sentences are enough to choose a language model's checkpoint.
DEV_SENTENCES = 2000

# Named scalars. The one called "loss" is minimised; the others are only logged.
Losses = Mapping[str, Tensor]
Loss = Callable[[Any], Losses | None]


@dataclass(frozen=True)
class Update:
    """One optimiser and what it minimises."""

    loss: Loss
    """Takes the step's batch. None skips the update for this step."""
    optimiser: torch.optim.Optimizer
    clip: float | None = None
    schedule: Callable[[float], float] = lambda progress: 1.0
    """The factor on the learning rate, given the share of the phase that has passed."""

    @classmethod
    def adam(cls, loss: Loss, parameters: Iterable[nn.Parameter], settings: OptimiserSettings) -> Self:
        def schedule(progress: float) -> float:
            rising = progress / settings.warm_up if settings.warm_up else 1.0
            falling = (1 - progress) / settings.cool_down if settings.cool_down else 1.0
            return min(1.0, rising, falling)

        optimiser = torch.optim.Adam(parameters, settings.learning_rate, settings.betas, fused=True)
        return cls(loss, optimiser, settings.clip, schedule)

    @classmethod
    def adam_or_adadelta(
        cls, loss: Loss, parameters: Iterable[nn.Parameter], adam: OptimiserSettings | None
    ) -> Self:
        if adam:
            return cls.adam(loss, parameters, adam)
        return cls(loss, torch.optim.Adadelta(parameters, rho=0.95))

    @property
    def parameters(self) -> list[Tensor]:
        return [parameter for group in self.optimiser.param_groups for parameter in group["params"]]


@dataclass(frozen=True)
class ValidationResult:
    rank: tuple[float, ...]
    """Higher is better."""
    values: dict[str, float]


@dataclass(frozen=True)
class Validation:
    """A measurement on dev data, made `every` so many steps. The phase ends with the best weights."""

    measure: Callable[[], ValidationResult]
    every: int
    patience: int | None = None
    """The phase ends early after this many checks without a better rank."""


@dataclass(frozen=True)
class Phase:
    """A stretch of training, in which each step draws a batch and then makes each update in turn.

    A module that no update trains is frozen, and its dropout is off.
    """

    name: str
    steps: int
    draw: Callable[[int], Any]
    updates: Sequence[Update]
    check: Validation | None = None
    counted: bool = True
    """Whether its target sentences count as read. Those of a style classifier, which runs share, do not."""
    with_dropout: Sequence[nn.Module] = ()
    """Frozen modules whose dropout stays on."""
    graph_width: int = 0
    """The words in its longest sentence, if a GPU is to replay its steps as a CUDA graph. Each update must
    then use Adam, and its loss gets a `FixedBatch` and may depend on nothing else that the host changes."""

    def rates(self, step: int) -> Iterator[tuple[dict[str, Any], float]]:
        """Yield each optimiser's groups of parameters, each with its learning rate. Steps count from 1."""
        for update in self.updates:
            factor = update.schedule((step - 0.5) / self.steps)
            for group in update.optimiser.param_groups:
                yield group, group.setdefault("peak_lr", group["lr"]) * factor

    def apply_updates(self, batch: Any, hardware: Hardware) -> dict[str, Tensor]:
        """Make each update once, at the rates that its optimiser has, and return the losses to log."""
        logged: dict[str, Tensor] = {}
        for number, update in enumerate(self.updates, 1):
            with hardware.autocast():
                losses = update.loss(batch)
            if losses is None:
                continue
            update.optimiser.zero_grad()
            losses["loss"].backward(inputs=update.parameters)
            if update.clip:
                nn.utils.clip_grad_norm_(update.parameters, update.clip)
            update.optimiser.step()
            renamed = {"loss": f"loss_{number}"} if len(self.updates) > 1 else {}
            logged |= {renamed.get(name, name): value.detach().float() for name, value in losses.items()}
        return logged


class Schedule(Protocol):
    @property
    def steps(self) -> int: ...

    @property
    def optimiser(self) -> OptimiserSettings: ...


def label_loss(classifier: nn.Module, batch: Batch) -> Tensor:
    """Return the mean of -log P(style | sentence), for a network that gives the second style's log odds."""
    logits = classifier(batch)
    return nn.functional.binary_cross_entropy_with_logits(logits, send(batch.styles.float(), logits.device))


def classifier_phase(
    name: str,
    classifier: nn.Module,
    draw: Sampler,
    settings: Schedule,
    check: Validation | None = None,
    cuda_graph: bool = False,
) -> Phase:
    update = Update.adam(
        lambda batch: {"loss": label_loss(classifier, batch)}, classifier.parameters(), settings.optimiser
    )
    width = draw.longest if cuda_graph else 0
    return Phase(name, settings.steps, draw, [update], check, counted=False, graph_width=width)


def language_model_phase(
    name: str,
    model: LanguageModel,
    examples: list[Example],
    dev: list[Example],
    style: int,
    settings: LanguageModelSettings,
    seed: int,
) -> Phase:
    """Make the phase that trains a language model on the examples of one style."""
    examples, dev = ([each for each in split if each[1] == style] for split in (examples, dev))
    init_output_bias(model.output.bias, examples)

    def loss(batch: Batch) -> Losses:
        return {"loss": -model(batch).sum() / int((batch.lengths + 1).sum())}

    def measure() -> ValidationResult:
        sentences = [words for words, _, _ in dev]
        mean = sum(model.log_probabilities(sentences)) / sum(len(words) + 1 for words in sentences)
        return ValidationResult((mean,), {"dev_perplexity": math.exp(-mean)})

    update = Update.adam(loss, model.parameters(), settings.optimiser)
    draw = Sampler(examples, settings.batch_size, seed)
    check = Validation(measure, settings.check_every, settings.patience)
    return Phase(name, settings.steps, draw, [update], check)
