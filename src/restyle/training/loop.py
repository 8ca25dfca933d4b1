"""Runs phases."""

import math
import zlib
from collections import defaultdict
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor, nn

from restyle.errors import RestyleError
from restyle.training.hardware import Hardware
from restyle.training.phase import Phase, Verdict
from restyle.training.progress import Progress, describe

# Losses are read back only this often, because each reading makes the CPU wait for a GPU.
REPORT_EVERY = 25


def derive_seed(*parts: object) -> int:
    return zlib.crc32(repr(parts).encode())


@dataclass
class History:
    rows: list[dict[str, Any]] = field(default_factory=list)
    """Mean losses and dev checks, each with its phase and step."""
    chosen: dict[str, dict[str, float]] = field(default_factory=dict)
    """For each phase that has a check, the step that was kept and its dev values."""


def train(model: nn.Module, phases: Iterable[Phase], hardware: Hardware, seed: int) -> History:
    history = History()
    for phase in phases:
        if phase.steps:
            with closing(Progress(phase.name, phase.steps)) as progress:
                _run(model, phase, hardware, seed, history, progress)
    model.requires_grad_(True).eval()
    return history


def _run(
    model: nn.Module, phase: Phase, hardware: Hardware, seed: int, history: History, progress: Progress
) -> None:
    best: Verdict | None = None
    best_weights: dict[str, Tensor] = {}
    checks_since_best = 0
    recent: dict[str, list[Tensor]] = defaultdict(list)
    _unfreeze(model, phase)
    for step in range(1, phase.steps + 1):
        # Seeding each step makes it independent of how much randomness checks and earlier phases used.
        torch.manual_seed(derive_seed(seed, phase.name, step))
        for name, value in _step(phase, step, hardware).items():
            recent[name].append(value)

        check, last = phase.check, step == phase.steps
        checking = check is not None and (last or step % check.every == 0)
        if last or checking or step % REPORT_EVERY == 0:
            losses = {name: torch.stack(values).mean().item() for name, values in recent.items()}
            recent.clear()
            if not all(math.isfinite(value) for value in losses.values()):
                raise RestyleError(
                    f"Training diverged in phase '{phase.name}' by step {step} ({describe(losses)}). "
                    "Lower the learning rate."
                )
            history.rows.append({"phase": phase.name, "step": step, **losses})
            progress.update(step, losses)
        if check is None or not checking:
            continue

        model.eval()
        with torch.no_grad():
            verdict = check.measure()
        _unfreeze(model, phase)
        history.rows[-1] |= verdict.values
        checks_since_best += 1
        if best is None or verdict.rank > best.rank:
            best, checks_since_best = verdict, 0
            best_weights = {name: tensor.clone() for name, tensor in model.state_dict().items()}
            history.chosen[phase.name] = {"step": step, **verdict.values}
        progress.say(step, describe(verdict.values) + (" (best so far)" if best is verdict else ""))
        if checks_since_best == check.patience:
            progress.say(step, f"ending early: no gain in {check.patience} checks")
            break
    if best_weights:
        model.load_state_dict(best_weights)


def _unfreeze(model: nn.Module, phase: Phase) -> None:
    """Freeze all that the phase does not train. A module without weights follows its parent."""
    trained = {parameter for update in phase.updates for parameter in update.parameters}
    for parameter in model.parameters():
        parameter.requires_grad_(parameter in trained)
    for module in model.modules():
        if parameters := list(module.parameters()):
            module.train(not trained.isdisjoint(parameters))


def _step(phase: Phase, step: int, hardware: Hardware) -> dict[str, Tensor]:
    batch = phase.draw(step - 1)
    logged: dict[str, Tensor] = {}
    for number, update in enumerate(phase.updates, 1):
        with hardware.autocast():
            losses = update.loss(batch)
        if losses is None:
            continue
        update.optimiser.zero_grad()
        losses["loss"].backward(inputs=update.parameters)
        if update.clip:
            nn.utils.clip_grad_norm_(update.parameters, update.clip)
        for group in update.optimiser.param_groups:
            group["lr"] = group.setdefault("peak_lr", group["lr"]) * update.schedule(
                (step - 0.5) / phase.steps
            )
        update.optimiser.step()
        suffix = f"_{number}" if len(phase.updates) > 1 else ""
        logged |= {name + suffix: value.detach().float() for name, value in losses.items()}
    return logged
