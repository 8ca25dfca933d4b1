"""Training one model on a user's corpus, in this process, in a folder beside the model's."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from restyle.api.train.duration import announcement, planned_steps, quickened
from restyle.api.train.outcome import outcome
from restyle.api.train.process import borrowed_process
from restyle.api.train.workspace import Workspace, planned_workspace
from restyle.errors import RestyleError
from restyle.experiment.experiment import Experiment
from restyle.experiment.loading import load_experiment
from restyle.experiment.run import Run
from restyle.installed import CONFIGS
from restyle.planning.jobs import Jobs
from restyle.planning.layout import Layout
from restyle.planning.own_files import check_corpora
from restyle.training.progress import one_bar


class Planned(NamedTuple):
    experiment: Experiment
    run: Run
    announcement: str
    quick: bool


def train_one(
    config: Mapping[str, Any], out: Path, cores: int | None, quick: bool = False, table: str | None = None
) -> str:
    """Write the model of the configuration's one run to `out`, and return what to tell the user.

    `table` is the content of the corpus, if the configuration names `own_table(out)` for it.
    """
    with planned_workspace(out, lambda: _plan(config, quick), table) as (planned, space):
        return _train(planned, space, out, cores)


def _plan(config: Mapping[str, Any], quick: bool) -> Planned:
    """All that can be refused is refused here, before any job."""
    experiment = load_experiment(config, CONFIGS)
    run = experiment.runs()[0]
    if (extra := experiment.settings(run).extra()) and not extra.installed():
        raise RestyleError(f"Cannot train with these settings. {extra.advice()}")
    splits = check_corpora(experiment, filter(None, [run.target, run.source]))[run.target]
    if quick:
        config = quickened(config, experiment, run, len(splits.corpora["train"]))
        experiment = load_experiment(config, CONFIGS)
    return Planned(experiment, run, announcement(experiment, run, splits), quick)


def _train(planned: Planned, space: Workspace, out: Path, cores: int | None) -> str:
    experiment, run, announced, quick = planned
    print(announced, file=sys.stderr, flush=True)
    # It loads torch, which takes seconds.
    from restyle.api.train.jobs import OneRun

    try:
        with borrowed_process(experiment, cores) as threads, one_bar(planned_steps(experiment, run)):
            jobs = Jobs(experiment, Layout(experiment.name, str(space.own)))
            ours, copy = OneRun(jobs, run, space.own, threads).make()
    except RestyleError as error:
        raise RestyleError(
            f"{error}\nTraining stopped. Its finished steps are kept in {space.work}."
        ) from error
    lines = [
        f"Wrote {out}, with the styles {' and '.join(experiment.datasets[run.target].styles)}.",
        *outcome(ours, copy, experiment.takes_pairs(run.method, run.target), quick),
    ]
    return "\n".join([*lines, *space.finish(ours / "model")])
