"""Learning how long training would take, from a few steps of each phase."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from typing import Any

from restyle.training.phase import Phase

# The first steps allocate and meet new shapes, and so are not timed.
UNTIMED_STEPS, TIMED_STEPS = 10, 15

_skipped: ContextVar[list[float] | None] = ContextVar("seconds of the steps that were skipped", default=None)


@contextmanager
def timing_only() -> Iterator[None]:
    """Meanwhile every phase ends after a few steps, so nothing that is trained is of any use."""
    token = _skipped.set([])
    try:
        yield
    finally:
        _skipped.reset(token)


def is_timing_only() -> bool:
    return _skipped.get() is not None


def clock() -> float:
    """Seconds, which go on as if no step had been skipped."""
    return time.monotonic() + sum(_skipped.get() or [])


@contextmanager
def shortened(phase: Phase) -> Iterator[Phase]:
    """The phase itself, unless it is only to be timed. It then has one check, which stands for all."""
    skipped, check, steps = _skipped.get(), phase.check, UNTIMED_STEPS + TIMED_STEPS
    if skipped is None or phase.steps <= steps:
        yield phase
        return
    starts = []

    def draw(step: int) -> Any:
        starts.append(time.monotonic())
        return phase.draw(step)

    yield replace(phase, steps=steps, draw=draw, check=check and replace(check, every=steps))
    each = (starts[-1] - starts[UNTIMED_STEPS]) / (TIMED_STEPS - 1)
    skipped.append(each * (phase.steps - steps))
    if check:
        skipped.append(
            max(time.monotonic() - starts[-1] - each, 0) * (math.ceil(phase.steps / check.every) - 1)
        )
