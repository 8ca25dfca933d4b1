"""Training one model on a user's corpus, by running the workflow beside the model's folder."""

import json
import os
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from restyle.api.train.duration import announcement, quickened
from restyle.api.train.outcome import outcome
from restyle.api.train.snakemake import PACKAGED, run_supervised
from restyle.api.train.workspace import Workspace, check_free, own_table, workspace
from restyle.errors import RestyleError
from restyle.experiment.experiment import Experiment
from restyle.experiment.layers import completed
from restyle.experiment.run import COPY, Run
from restyle.planning.failures import failures
from restyle.planning.layout import Layout
from restyle.planning.own_files import check_corpora
from restyle.storage.files import JOURNAL, write_text


class Planned(NamedTuple):
    config: Mapping[str, Any]
    experiment: Experiment
    run: Run
    announcement: str


def train_one(
    config: Mapping[str, Any], out: Path, cores: int | None, quick: bool = False, table: str | None = None
) -> str:
    """Write the model of the configuration's one run to `out`, and return what to tell the user.

    `table` is the content of the corpus, if the configuration names `own_table(out)` for it.
    """
    check_free(out)
    if table is None:
        planned = _plan(config, quick)
        with workspace(out) as space:
            return _train(planned, space, out, cores)
    with workspace(out) as space:
        write_text(own_table(out), table)
        try:
            planned = _plan(config, quick)
        except RestyleError:
            own_table(out).unlink()
            with suppress(OSError):
                space.work.rmdir()
            raise
        return _train(planned, space, out, cores)


def _experiment(config: Mapping[str, Any]) -> Experiment:
    folder = PACKAGED / "config"
    return Experiment.load(completed(config, folder), folder / "datasets.yaml")


def _plan(config: Mapping[str, Any], quick: bool) -> Planned:
    """All that can be refused is refused here, before any job."""
    experiment = _experiment(config)
    run = experiment.runs()[0]
    if (extra := experiment.settings(run).extra()) and not extra.installed():
        raise RestyleError(f"Cannot train with these settings. {extra.advice()}")
    splits = check_corpora(experiment, filter(None, [run.target, run.source]))[run.target]
    if quick:
        config = quickened(config, experiment, run, len(splits.corpora["train"]))
        experiment = _experiment(config)
    return Planned(config, experiment, run, announcement(experiment, run, splits))


def _train(planned: Planned, space: Workspace, out: Path, cores: int | None) -> str:
    config, experiment, run, announced = planned
    print(announced, file=sys.stderr, flush=True)
    layout = Layout(experiment.name)
    ours, copy = (layout.run(each.name) for each in (run, Run(method=COPY, target=run.target)))
    write_text(space.configuration, json.dumps(config, default=str))
    _make([f"{ours}/scores.csv", f"{copy}/scores.csv"], space, cores)
    lines = [
        f"Wrote {out}, with the styles {' and '.join(experiment.datasets[run.target].styles)}.",
        *outcome(space.work / ours, space.work / copy),
    ]
    space.deliver(space.work / ours / "model")
    if not space.clear():
        lines.append(f"{space.work} is kept, since it holds files that restyle did not write.")
    return "\n".join(lines)


def _make(targets: list[str], space: Workspace, cores: int | None) -> None:
    # The workspace is locked already, and Snakemake's own lock would outlast a kill.
    options = ["--nolock", "--no-hooks", "--rerun-incomplete", "--cores", str(cores or "all")]
    options += ["--configfile", space.configuration.name, "--quiet", "rules", "progress"]
    space.journal.touch()
    earlier = set(space.work.glob(".snakemake/log/*.log"))
    if not run_supervised(
        [*targets, *options], space.work, os.environ | {JOURNAL: str(space.journal)}, space.lock
    ):
        logs = set(space.work.glob(".snakemake/log/*.log")) - earlier
        cause = "".join(failures(log, space.work) for log in logs) or "The reason is above."
        raise RestyleError(f"Training stopped. Its finished steps are kept in {space.work}.\n{cause}")
