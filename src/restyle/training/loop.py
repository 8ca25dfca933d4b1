"""The training loop: it runs phases, validates on dev, and saves and resumes checkpoints."""

import logging
import math
import time
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import closing
from typing import Any

import torch
from torch import Tensor, nn

from restyle.data.batches import target_sentences
from restyle.errors import RestyleError
from restyle.training.checkpoint import Checkpoint, State, Tensors
from restyle.training.graph import GraphedStep
from restyle.training.hardware import Hardware
from restyle.training.phase import Phase, Validation
from restyle.training.progress import Progress, describe, shortened

log = logging.getLogger(__name__)

# Losses are read back only this often, because each reading makes the CPU wait for a GPU.
REPORT_EVERY = 25


def derive_seed(*parts: object) -> int:
    return zlib.crc32(repr(parts).encode())


def train(
    model: nn.Module,
    phases: Iterable[Phase],
    hardware: Hardware,
    seed: int,
    checkpoint: Checkpoint | None = None,
) -> State:
    """Train each phase in turn, going on from the checkpoint if there is one."""
    loop = _Loop(model, hardware, seed, checkpoint)
    for number, phase in enumerate(phases):
        with shortened(phase) as taken:
            loop.enter(number, taken)
    model.requires_grad_(True).eval()
    return loop.state


class _Loop:
    def __init__(
        self, model: nn.Module, hardware: Hardware, seed: int, checkpoint: Checkpoint | None
    ) -> None:
        self.model, self.hardware, self.seed, self.checkpoint = model, hardware, seed, checkpoint
        self.state, self.saved = (checkpoint and checkpoint.load()) or (State(), {})
        self.began = time.monotonic() - self.state.seconds
        self.best_weights: Tensors = {}

    def enter(self, number: int, phase: Phase) -> None:
        state = self.state
        if self.saved:
            # Also in the phases that are skipped, for a method may use their results to set up the next.
            self.model.load_state_dict(self.saved["model"])
            if number < state.phase:
                return
            self._resume(phase)
        else:
            state.phase, state.step, state.best_rank, state.checks_since_best = number, 0, None, 0
            self.best_weights = {}
        if phase.steps or phase.check:
            with closing(Progress(phase.name, phase.steps, state.step)) as progress:
                self._run(phase, progress)
        if self.best_weights:
            self.model.load_state_dict(self.best_weights)

    def _run(self, phase: Phase, progress: Progress) -> None:
        state, check, take_step = self.state, phase.check, stepper(phase, self.hardware)
        recent: dict[str, list[Tensor]] = defaultdict(list)
        unfreeze(self.model, phase)
        if check and not phase.steps:
            state.rows.append({"phase": phase.name, "step": 0})
            self._validate(phase, check, progress)
        for step in range(state.step + 1, phase.steps + 1):
            # Seeding each step makes it independent of earlier phases, of checks, and of being resumed.
            torch.manual_seed(derive_seed(self.seed, phase.name, step))
            batch = phase.draw(step - 1)
            state.target_sentences_read += target_sentences(batch) if phase.counted else 0
            for name, value in take_step(step, batch).items():
                recent[name].append(value)
            last = step == phase.steps
            checking = check is not None and (last or step % check.every == 0)
            if not (last or checking or step % REPORT_EVERY == 0):
                continue

            losses = {name: torch.stack(values).mean().item() for name, values in recent.items()}
            recent.clear()
            largest = nn.utils.get_total_norm(self.model.parameters(), math.inf).item()
            if not all(map(math.isfinite, [largest, *losses.values()])):
                raise RestyleError(
                    f"Training diverged in phase '{phase.name}' by step {step} ({describe(losses)}). "
                    "Lower the learning rate."
                )
            state.step = step
            state.rows.append({"phase": phase.name, "step": step, **losses})
            progress.update(step, losses)
            if check and checking:
                self._validate(phase, check, progress)
            state.seconds = time.monotonic() - self.began
            if check and state.checks_since_best == check.patience:
                progress.say(step, f"ending early: no gain in {check.patience} checks")
                return
            if self.checkpoint and self.checkpoint.due():
                self._save(phase, self.checkpoint)

    def _validate(self, phase: Phase, check: Validation, progress: Progress) -> None:
        state = self.state
        self.model.eval()
        with torch.no_grad():
            result = check.measure()
        unfreeze(self.model, phase)
        state.rows[-1] |= result.values
        state.checks_since_best += 1
        if state.best_rank is None or list(result.rank) > state.best_rank:
            state.best_rank, state.checks_since_best = list(result.rank), 0
            state.chosen[phase.name] = {"step": state.step, **result.values}
            self.best_weights = {name: tensor.clone() for name, tensor in self.model.state_dict().items()}
        remark = "" if state.checks_since_best else " (best so far)"
        progress.say(state.step, describe(result.values) + remark)

    def _save(self, phase: Phase, checkpoint: Checkpoint) -> None:
        groups = {"model": self.model.state_dict(), "best": self.best_weights}
        for number, update in enumerate(phase.updates):
            moments = update.optimiser.state_dict()["state"]
            groups[f"update{number}"] = {
                f"{index}.{name}": tensor for index, each in moments.items() for name, tensor in each.items()
            }
        checkpoint.save(self.state, groups)

    def _resume(self, phase: Phase) -> None:
        log.info("Resuming phase '%s' after step %d.", phase.name, self.state.step)
        self.best_weights = self.saved.get("best", {})
        for number, update in enumerate(phase.updates):
            moments: dict[int, dict[str, Any]] = defaultdict(dict)
            for key, tensor in self.saved.get(f"update{number}", {}).items():
                index, _, name = key.partition(".")
                moments[int(index)][name] = tensor
            update.optimiser.load_state_dict(update.optimiser.state_dict() | {"state": dict(moments)})
        self.saved = {}


def unfreeze(model: nn.Module, phase: Phase) -> None:
    """Freeze all that the phase does not train. A module without weights follows its parent."""
    trained = {parameter for update in phase.updates for parameter in update.parameters}
    for parameter in model.parameters():
        parameter.requires_grad_(parameter in trained)
    for module in model.modules():
        if parameters := list(module.parameters()):
            module.train(not trained.isdisjoint(parameters))
    for module in phase.with_dropout:
        module.train()


def stepper(phase: Phase, hardware: Hardware) -> Callable[[int, Any], dict[str, Tensor]]:
    """Make the function that takes a step, given its number from 1 and its batch, and returns the losses."""
    if phase.graph_width and hardware.device.type == "cuda":
        log.info("Phase '%s' is replayed as a CUDA graph, at %d words.", phase.name, phase.graph_width)
        return GraphedStep(phase, hardware)

    def take_step(step: int, batch: Any) -> dict[str, Tensor]:
        for group, rate in phase.rates(step):
            group["lr"] = rate
        return phase.apply_updates(batch, hardware)

    return take_step
