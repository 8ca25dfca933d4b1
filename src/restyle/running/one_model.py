"""Training one model on a user's corpus, by running the workflow beside the model's folder."""

import csv
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from restyle.errors import RestyleError
from restyle.experiment.experiment import Experiment
from restyle.experiment.layers import completed
from restyle.experiment.planning.layout import Layout
from restyle.experiment.planning.own_files import check_corpora
from restyle.files import JOURNAL, read_lines, write_text
from restyle.running.failures import failures
from restyle.running.snakemake import PACKAGED, run_supervised
from restyle.running.workspace import Workspace, check_free, workspace


def train_one(config: Mapping[str, Any], out: Path, cores: int | None) -> str:
    """Write the model of the configuration's one run to `out`, and return what to tell the user."""
    check_free(out)
    folder = PACKAGED / "config"
    experiment = Experiment.load(completed(config, folder), folder / "datasets.yaml")
    run = experiment.runs()[0]
    if (extra := experiment.settings(run).extra()) and not extra.installed():
        raise RestyleError(f"Cannot train with these settings. {extra.advice()}")
    check_corpora(experiment, filter(None, [run.target, run.source]))
    results = Layout(experiment.name).run(run.name)
    with workspace(out) as space:
        write_text(space.configuration, json.dumps(config))
        _make(f"{results}/scores.csv", space, cores)
        scores = next(csv.DictReader(read_lines(space.work / results / "scores.csv")))
        space.deliver(space.work / results / "model")
        left = (
            ""
            if space.clear()
            else f"\n{space.work} is kept, since it holds files that restyle did not write."
        )
    return (
        f"Wrote {out}, with the styles {' and '.join(experiment.datasets[run.target].styles)}. Of the test "
        f"sentences, {float(scores['s_acc']):.1f}% get the wanted style, and self-BLEU is "
        f"{float(scores['self_bleu']):.1f}.{left}"
    )


def _make(target: str, space: Workspace, cores: int | None) -> None:
    # The workspace is locked already, and Snakemake's own lock would outlast a kill.
    options = ["--nolock", "--no-hooks", "--rerun-incomplete", "--cores", str(cores or "all")]
    options += ["--configfile", space.configuration.name, "--quiet", "rules", "progress"]
    space.journal.touch()
    earlier = set(space.work.glob(".snakemake/log/*.log"))
    if not run_supervised(
        [target, *options], space.work, os.environ | {JOURNAL: str(space.journal)}, space.lock
    ):
        logs = set(space.work.glob(".snakemake/log/*.log")) - earlier
        cause = "".join(failures(log, space.work) for log in logs) or "The reason is above."
        raise RestyleError(f"Training stopped. Its finished steps are kept in {space.work}.\n{cause}")
