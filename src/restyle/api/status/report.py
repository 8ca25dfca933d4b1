"""An experiment's state, as the object of `restyle status --json` and as text."""

import os
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, get_args

import yaml
from tabulate import tabulate

from restyle.api.status.timings import Timings
from restyle.api.train.arguments import read_settings
from restyle.data.registry import DOWNLOADS
from restyle.errors import RestyleError
from restyle.experiment.loading import load_experiment
from restyle.installed import CONFIGS
from restyle.planning.failures import cause_in
from restyle.planning.jobs import Jobs
from restyle.planning.state import Job, State, jobs_by_study
from restyle.settings import merge
from restyle.storage.activity import unfinished
from restyle.storage.files import read_note, write_text

STATES: tuple[State, ...] = get_args(State)


def _configuration(files: Sequence[Path], assignments: Sequence[str]) -> dict[str, Any]:
    """As Snakemake reads it. A file such as `config/cpu.yaml` is the packaged one, unless it is here too."""
    config: dict[str, Any] = {}
    for path in files:
        is_packaged = not path.exists() and path.parent == Path("config")
        config = merge(config, read_settings(CONFIGS / path.name if is_packaged else path))
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise RestyleError(f"--config: expected KEY=VALUE, and not '{assignment}'.")
        try:
            config = merge(config, {key: yaml.safe_load(value)})
        except yaml.YAMLError as error:
            raise RestyleError(f"--config: the value of {key} is not YAML: {error}") from error
    return config


def _timings(jobs: Jobs, measure: bool) -> Timings:
    path = Path(jobs.layout.file(".timings"))
    if not measure:
        return Timings.model_validate(read_note(path))
    # It loads torch, which takes seconds.
    from restyle.api.status import measuring

    timings = measuring.measure(jobs.experiment, [jobs.rows[name] for name in jobs.named("train")])
    write_text(path, timings.model_dump_json())
    return timings


def status_of(
    files: Sequence[Path], assignments: Sequence[str], measure: bool, side_by_side: int | None
) -> dict[str, Any]:
    experiment = load_experiment(_configuration(files, assignments), CONFIGS)
    jobs = Jobs(experiment)
    studies, timings = jobs_by_study(jobs), _timings(jobs, measure)
    every = {folder: job for own in studies.values() for folder, job in own.items()}
    timings.add_finished(every.values())
    begun = unfinished(Path(jobs.layout.file("logs"))) | unfinished(DOWNLOADS / "logs")
    if not side_by_side:
        side_by_side = max((os.cpu_count() or 1) // experiment.threads, 1)
        side_by_side = min(side_by_side, experiment.jobs_per_gpu) if timings.on_a_gpu else side_by_side

    def summary(own: Collection[Job]) -> dict[str, Any]:
        states = [job.state(begun) for job in own]
        seconds = [
            timings.seconds(job) for job, state in zip(own, states, strict=True) if state != "finished"
        ]
        hours = None if None in seconds else round(sum(filter(None, seconds)) / 3600 / side_by_side, 3)
        return {state: states.count(state) for state in STATES} | {"hours_left": hours}

    total = summary(every.values())
    # A run that the configuration no longer has may have left its mark.
    planned = {Path(log) for job in every.values() for log in job.logs}
    failed = [
        log for log, runs in begun.items() if not runs and (log in planned or log.parent.name != "train")
    ]
    untimed = {job.kind for job in every.values() if not job.is_finished and timings.seconds(job) is None}
    return {
        "name": experiment.name,
        "jobs_done": total["finished"],
        "jobs_left": len(every) - total["finished"],
        "hours_left": total["hours_left"],
        "side_by_side": side_by_side,
        "untimed": sorted(untimed),
        "total": total,
        "studies": {name: summary(own.values()) for name, own in studies.items()},
        "running": [str(log) for log, runs in begun.items() if runs],
        "failures": [{"log": str(log), "cause": cause_in(log)} for log in failed],
    }


def as_text(status: Mapping[str, Any]) -> str:
    rows = [
        [name, *each.values()] for name, each in [*status["studies"].items(), ("In all", status["total"])]
    ]
    header = ["Study", *(state.title() for state in STATES), "Hours left"]
    lines = [
        tabulate(rows, header, floatfmt=".2f", missingval="?"),
        "",
        "A job is a judge, a shared job, or a row with its training and its scores. Studies share many.",
        f"The hours are for {status['side_by_side']} side by side, and count a running job whole.",
    ]
    if status["untimed"]:
        lines.append(f"Nothing tells yet how long these take: {', '.join(status['untimed'])}. See --measure.")
    lines += [f"Running: {log}" for log in status["running"]]
    lines += [f"\nFailed: {each['cause']}\nIts log is {each['log']}" for each in status["failures"]]
    return "\n".join(lines)
