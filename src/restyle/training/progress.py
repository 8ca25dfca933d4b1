"""A bar in a terminal, and plain lines in a log."""

import logging
import sys
import time
from collections.abc import Mapping

from tqdm import tqdm

log = logging.getLogger(__name__)

SECONDS_BETWEEN_LINES = 30


def describe(values: Mapping[str, float]) -> str:
    return ", ".join(f"{name} {value:.4g}" for name, value in values.items())


class Progress:
    def __init__(self, name: str, steps: int, done: int = 0) -> None:
        self._name, self._steps, self._first = name, steps, done
        self._bar = tqdm(desc=name, total=steps, initial=done, unit="step", disable=not sys.stderr.isatty())
        self._start = self._last_line = time.monotonic()

    def update(self, step: int, losses: Mapping[str, float]) -> None:
        now = time.monotonic()
        if not self._bar.disable:
            self._bar.set_postfix_str(describe(losses), refresh=False)
            self._bar.update(step - self._bar.n)
        elif now - self._last_line >= SECONDS_BETWEEN_LINES or step == self._steps:
            self._last_line = now
            left = (now - self._start) / (step - self._first) * (self._steps - step)
            self.say(step, f"{describe(losses)} ({tqdm.format_interval(left)} left)")

    def say(self, step: int, message: str) -> None:
        with tqdm.external_write_mode(sys.stderr):
            log.info("%s %d/%d: %s", self._name, step, self._steps, message)

    def close(self) -> None:
        self._bar.close()
