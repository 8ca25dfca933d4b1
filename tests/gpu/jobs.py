"""An experiment's jobs in this process, without Snakemake. Each is killed in every phase, and run again."""

from concurrent.futures import Executor, Future
from pathlib import Path

import pytest
from helpers import load_experiment

from restyle.metrics import classifier_judge
from restyle.planning.jobs import Jobs
from restyle.toolkit.api.jobs import Runner
from restyle.toolkit.api.train import changed_steps
from restyle.training import loop
from restyle.training.checkpoint import Checkpoint

STEPS = 2
# Editors that have had two steps seldom change a style, and the rewriter needs some pairs to learn from.
ANY_EDIT = {"restyle": {"search": {"cost": 0, "fluency": 0, "edits": 1}, "weights": [9]}}
ANY_PAIR = {"rewriter": {"editing": {"weight": 99, "least_odds": -99, "sentences": 40}, "weights": [3]}}


class Killed(BaseException):
    pass


class InThisProcess(Executor):
    """Stands in for a pool of processes."""

    def submit(self, function, *arguments):
        future = Future()
        try:
            future.set_result(function(*arguments))
        except Exception as error:
            future.set_exception(error)
        return future


def _few(settings):
    return changed_steps(settings.model_dump(), lambda steps: min(steps, STEPS))


def brief(config):
    """The experiment with only a few steps in each phase."""
    experiment = load_experiment(config)
    overrides = [
        {"when": run.model_dump(), "set": _few(experiment.settings(run))} for run in experiment.runs()
    ]
    judges = {
        kind: config.get("judges", {}).get(kind, {}) | steps
        for kind, steps in _few(experiment.judges).items()
    }
    return load_experiment(
        config | {"judges": judges, "overrides": [*config.get("overrides", []), *overrides]}
    )


class InterruptedRunner(Runner):
    """Kills each job after one step of every phase, unless `killed_after` is None, and starts it again."""

    def __init__(self, experiment, device, killed_after=1):
        super().__init__(Jobs(experiment.model_copy(update={"device": device})), Path(), threads=None)
        self.resumed, self._killed_after = 0, killed_after

    def run_job(self, job, path):
        save, killed_in = Checkpoint.save, []

        def save_and_die(checkpoint, state, groups):
            if state.step == self._killed_after:
                assert (checkpoint.path, state.phase) not in killed_in, f"{path} started afresh"
                killed_in.append((checkpoint.path, state.phase))
                save(checkpoint, state, groups)
                raise Killed

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(loop, "REPORT_EVERY", 1)
            # After so few steps a judge knows nothing, and would be refused.
            patch.setattr(classifier_judge, "MIN_ACCURACY", 0)
            patch.setattr(Checkpoint, "due", lambda checkpoint: True)
            patch.setattr(Checkpoint, "save", save_and_die)
            while True:
                try:
                    return super().run_job(job, path)
                except Killed:
                    self.resumed += 1

    def run(self, run):
        """Train a run, with all that it starts from, and transfer the test set. Returns its folder."""
        return self.make(self.jobs.layout.run(run.name, "outputs.tsv")).parent
