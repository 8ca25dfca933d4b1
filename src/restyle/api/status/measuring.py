"""Timing a few steps of each method on this machine, with the experiment's own data and sizes."""

import logging
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from restyle.api.status.timings import Timings
from restyle.api.train.jobs import OneRun
from restyle.errors import RestyleError
from restyle.experiment.experiment import Experiment
from restyle.experiment.run import Run
from restyle.planning.jobs import Jobs
from restyle.planning.layout import Layout
from restyle.planning.state import JUDGE
from restyle.training.hardware import find_device
from restyle.training.timing import clock, timing_only


def measure(experiment: Experiment, runs: Iterable[Run]) -> Timings:
    """Of each method, one of these runs is timed. Only the downloads are kept."""
    timings, timed = Timings(), {run.method: run for run in sorted(runs, key=_preference)}
    with TemporaryDirectory(dir=".", prefix=".partial-") as folder, timing_only(), _quiet():
        jobs = Jobs(experiment.model_copy(update={"take_over": False}), Layout(experiment.name, folder))
        for run in timed.values():
            print(f"Timing {run.name}.", file=sys.stderr)
            try:
                _time(OneRun(jobs, run, Path(), experiment.threads), jobs, run, timings)
            except RestyleError as error:
                print(f"It cannot be timed: {error}", file=sys.stderr)
    timings.on_a_gpu = find_device(experiment.device).type == "cuda"
    return timings


def _preference(run: Run) -> tuple[bool, float]:
    """The last is the best: the method itself, with the most data."""
    return not run.variant, run.fraction or 1


def _time(one: OneRun, jobs: Jobs, run: Run, timings: Timings) -> None:
    def note(kind: str, steps: int, work: Callable[[], object]) -> None:
        began = clock()
        work()
        # A job that several methods share is done, and so timed, only for the first.
        timings.samples.setdefault(kind, [(steps, clock() - began)])

    one.prepare()
    note(JUDGE, jobs.experiment.judges.style.steps, one.train_judge)
    for folder, instance in one.shared_jobs().items():
        note(instance.job.name, instance.steps(), partial(one.run_shared_job, folder))
    note(run.method, jobs.experiment.settings(run).own_steps(), one.train)


@contextmanager
def _quiet() -> Iterator[None]:
    """What jobs report of networks that have hardly been trained would only mislead."""
    logging.disable(logging.WARNING)
    try:
        yield
    finally:
        logging.disable(logging.NOTSET)
