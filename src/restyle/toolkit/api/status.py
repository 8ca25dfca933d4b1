"""`restyle status`: which of an experiment's jobs are finished, and how long the rest will take.

It goes by the files that jobs have written, and does not start Snakemake.
"""

import logging
import os
import sys
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import Any, Literal, get_args

from pydantic import BaseModel, Field
from tabulate import tabulate

from restyle.data.registry import DOWNLOADS
from restyle.errors import RestyleError
from restyle.experiment.experiment import Experiment
from restyle.experiment.run import Run
from restyle.installed import CONFIGS
from restyle.methods.work import record_of_shared
from restyle.planning.costs import CARD, Work, work_of
from restyle.planning.jobs import Instance, Job, Jobs
from restyle.planning.layout import Layout
from restyle.planning.provenance import Provenance
from restyle.planning.reruns import restore_dates
from restyle.planning.rules import cause_in
from restyle.planning.targets import PAPER_TABLES, asked_studies, narrow, needs_by_row, studies_of
from restyle.settings import merge
from restyle.storage.activity import unfinished
from restyle.storage.files import read_note, scratch_folder, write_text
from restyle.toolkit.api.arguments import parse_yaml, read_settings
from restyle.toolkit.api.train import SECONDS_A_JUDGES_STEP
from restyle.toolkit.files.configuration import load_experiment
from restyle.toolkit.success.planning import PredictionPlan
from restyle.training.progress import timing_only

State = Literal["finished", "running", "failed", "left"]

JUDGE = "judge"

# Each process loads its libraries first. A row has one to train, one to transfer and one to score.
SECONDS_OF_A_PROCESS, PROCESSES_OF_A_ROW = 4, 3

STATES: tuple[State, ...] = get_args(State)


@dataclass(frozen=True)
class Task:
    """What the status counts as one job: a judge, a shared job, or a row with its training and scores."""

    kind: str
    """`judge`, the name of a shared job or of a method, or empty for a row that needs no training."""
    steps: int
    is_finished: bool
    logs: tuple[str, ...]
    record: Path | None = None
    """What its training wrote, if that is done."""
    work: Work | None = None
    """What it would take of a GPU."""

    def state(self, unfinished: Mapping[Path, bool]) -> State:
        running = [unfinished[log] for log in map(Path, self.logs) if log in unfinished]
        if running:
            return "running" if any(running) else "failed"
        return "finished" if self.is_finished else "left"


class Tasks:
    """The tasks of an experiment's rows."""

    def __init__(self, jobs: Jobs) -> None:
        self._jobs, self._provenance = jobs, Provenance(jobs, PredictionPlan(jobs).input_of)
        self._scorers = {name: self._provenance.scorers(name) for name in jobs.available()}
        # Scores are judged by what they were made with, since an earlier target may have needed few judges.
        narrow(self._provenance, [])
        self._task = cache(self._task_at)

    def of(self, studies: Sequence[str] | None) -> dict[str, Task]:
        """List by their folders the tasks of these studies, or of the whole workflow."""
        jobs, found = self._jobs, {}
        needs = needs_by_row(jobs, studies) if studies else self._scorers
        for name, own in needs.items():
            scorers = {key: path for key, path in self._scorers[name].items() if key in own}
            row = self._task(jobs.layout.run(name))
            is_finished = row.is_finished and not scorers.keys() & jobs.left_out[name]
            found[jobs.layout.run(name)] = replace(row, is_finished=is_finished)
            folders = [path for path in scorers.values() if path in jobs.by_output]
            if jobs.routes[name] == "train":
                folders += jobs.shared.inputs[name].values()
            # The list grows by what its shared jobs read.
            for folder in folders:
                found[folder] = self._task(folder)
                if instance := jobs.shared.at.get(folder):
                    folders += [each for each in instance.reads.values() if each in jobs.shared.at]
        return found

    def _task_at(self, folder: str) -> Task:
        jobs, provenance = self._jobs, self._provenance
        if folder not in jobs.by_output:
            return _row_task(jobs, provenance, Path(folder).name)
        done = not provenance.change(folder)
        if instance := jobs.shared.at.get(folder):
            return _shared_task(jobs, folder, instance, done)
        steps = getattr(getattr(jobs.experiment.judges, jobs.by_output[folder].name), "steps", 0)
        log = jobs.layout.log(f"judge/{Path(folder).name}")
        return Task(JUDGE, steps, done, (log,), work=work_of(jobs, folder))


def _shared_task(jobs: Jobs, folder: str, instance: Instance, done: bool) -> Task:
    name = instance.job.name
    log = jobs.layout.log(f"{name}/{Path(folder).name.removeprefix(f'{name}_')}")
    record = record_of_shared(name, Path(folder)) if done else None
    return Task(name, instance.steps(), done, (log,), record, work_of(jobs, folder))


def _row_task(jobs: Jobs, provenance: Provenance, name: str) -> Task:
    run, folder = jobs.rows[name], Path(jobs.layout.run(name))
    stages = ("train", "transfer", "take-over", "published", "copy", "predict", "score")
    logs = tuple(jobs.layout.log(f"{stage}/{name}") for stage in stages)
    outputs, scores, record = folder / "outputs.tsv", folder / "scores.csv", folder / "model/run.json"
    scored = (
        provenance.has_outputs(name)
        and not provenance.change(str(scores))
        and outputs.stat().st_mtime <= scores.stat().st_mtime
    )
    if jobs.routes[name] != "train":
        return Task("", 0, scored, logs)
    trained = not provenance.change(str(record.parent))
    return Task(
        run.method,
        jobs.experiment.settings(run).own_steps(),
        trained and scored,
        logs,
        record if trained else None,
        None if trained else work_of(jobs, str(record.parent)),
    )


class Timings(BaseModel):
    """What jobs have taken on this machine, from which the time of others is estimated."""

    samples: dict[str, list[tuple[int, float]]] = Field(default_factory=dict)
    """For each kind of job, the steps and the seconds of some."""
    on_a_gpu: bool = False

    def add_finished(self, jobs: Iterable[Task]) -> None:
        """Add the times of finished jobs. They replace what was measured for their kind."""
        samples = defaultdict(list)
        for job in jobs:
            record = read_note(job.record) if job.record else {}
            if seconds := record.get("train_seconds", record.get("seconds")):
                samples[job.kind].append((job.steps, seconds - record.get("shared_seconds", 0)))
                self.on_a_gpu |= record.get("hardware", {}).get("device") == "cuda"
        self.samples |= samples

    def seconds(self, job: Task) -> float | None:
        """Estimate the seconds of a job, or return None if none of its kind has been timed."""
        starting = SECONDS_OF_A_PROCESS * (PROCESSES_OF_A_ROW if len(job.logs) > 1 else 1)
        if job.record or not job.kind:
            return starting
        if job.kind not in self.samples:
            return starting + SECONDS_A_JUDGES_STEP * job.steps if job.kind == JUDGE else None
        steps, seconds = map(fmean, zip(*self.samples[job.kind], strict=True))
        return starting + (seconds * job.steps / steps if steps else seconds)


def measure_timings(experiment: Experiment, runs: Iterable[Run]) -> Timings:
    """Time a few steps of one run of each method, at the real sizes. Only the downloads are kept."""
    # These load torch, which takes seconds.
    from restyle.toolkit.api.jobs import Runner
    from restyle.training.hardware import find_device

    class Announcing(Runner):
        def run_job(self, job: Job, path: str) -> None:
            print(f"  {Path(path).relative_to(self.jobs.layout.root)}", file=sys.stderr)
            super().run_job(job, path)

    # The last of each method stays: that without a variant, with the most data.
    timed = {run.method: run for run in sorted(runs, key=lambda run: (not run.variant, run.fraction or 1))}
    with scratch_folder(Path()) as folder, timing_only(), _quiet():
        jobs = Jobs(experiment.model_copy(update={"take_over": False}), Layout(experiment.name, str(folder)))
        runner = Announcing(jobs, Path(), experiment.threads)
        for number, run in enumerate(timed.values(), 1):
            print(f"Timing {run.name} ({number} of {len(timed)}).", file=sys.stderr)
            try:
                runner.make(jobs.layout.run(run.name, "outputs.tsv"))
            except RestyleError as error:
                print(f"It cannot be timed: {error}", file=sys.stderr)
    on_a_gpu = find_device(experiment.device).type == "cuda"
    return Timings(samples=_samples(jobs, runner.seconds), on_a_gpu=on_a_gpu)


def _samples(jobs: Jobs, seconds: Mapping[str, float]) -> dict[str, list[tuple[int, float]]]:
    """Take the steps and the seconds of the first job of each kind. A run's include its transfer."""
    samples: dict[str, list[tuple[int, float]]] = {}
    for path, own in seconds.items():
        job = jobs.by_output[path]
        if job.kind == "judge":
            samples.setdefault(JUDGE, [(jobs.experiment.judges.style.steps, own)])
        elif instance := jobs.shared.at.get(path):
            samples.setdefault(instance.job.name, [(instance.steps(), own)])
        elif job.kind == "transfer" and job.run:
            steps = jobs.experiment.settings(job.run).own_steps()
            samples[job.run.method] = [(steps, seconds[job.reads["model"]] + own)]
    return samples


@contextmanager
def _quiet() -> Iterator[None]:
    """Silence the log. What jobs report of networks that have hardly been trained would mislead."""
    logging.disable(logging.WARNING)
    try:
        yield
    finally:
        logging.disable(logging.NOTSET)


def _configuration(files: Sequence[Path], assignments: Sequence[str]) -> dict[str, Any]:
    """Read a configuration as Snakemake does. `config/cpu.yaml` is the packaged one, unless it is here."""
    config: dict[str, Any] = {}
    for path in files:
        is_packaged = not path.exists() and path.parent == Path("config")
        config = merge(config, read_settings(CONFIGS / path.name if is_packaged else path))
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise RestyleError(f"--config: expected KEY=VALUE, and not '{assignment}'.")
        config = merge(config, {key: parse_yaml(value, f"--config: the value of {key}")})
    return config


def _timings(jobs: Jobs, measured: Collection[str]) -> Timings:
    """Read the stored timings, after measuring those of the runs among the folders `measured`."""
    path = Path(jobs.layout.file(".timings"))
    timings = Timings.model_validate(read_note(path))
    if runs := [jobs.rows[name] for name in jobs.named("train") if jobs.layout.run(name) in measured]:
        new = measure_timings(jobs.experiment, runs)
        timings = new.model_copy(update={"samples": timings.samples | new.samples})
        write_text(path, timings.model_dump_json())
    return timings


def _studies(jobs: Jobs, targets: Sequence[str]) -> list[str]:
    for target in targets:
        if not studies_of(jobs, target):
            known = [*jobs.experiment.studies, *([PAPER_TABLES] if studies_of(jobs, PAPER_TABLES) else [])]
            raise RestyleError(f"{jobs.experiment.name} has no study '{target}'. It has {', '.join(known)}.")
    return asked_studies(jobs, targets) or []


def _gpu_hours(tasks: Iterable[Task]) -> dict[str, float]:
    left = [task.work for task in tasks if task.work and not task.is_finished]
    return {
        "gpu_hours_left": round(sum(work.gpu_hours() for work in left), 3),
        "gpu_hours_guessed": round(sum(work.gpu_hours() for work in left if not work.is_measured), 3),
    }


def status_of(
    files: Sequence[Path],
    assignments: Sequence[str],
    measure: bool,
    side_by_side: int | None,
    targets: Sequence[str] = (),
) -> dict[str, Any]:
    """Return the state of an experiment, or of some studies, as `restyle status --json` prints it."""
    experiment = load_experiment(_configuration(files, assignments), CONFIGS)
    jobs = Jobs(experiment)
    restore_dates(Path(jobs.layout.file(".dates")))
    asked, tasks = _studies(jobs, targets), Tasks(jobs)
    studies, every = {name: tasks.of([name]) for name in asked or experiment.studies}, tasks.of(asked)
    timings = _timings(jobs, every if measure else ())
    timings.add_finished(tasks.of(None).values())
    begun = unfinished(Path(jobs.layout.file("logs"))) | unfinished(DOWNLOADS / "logs")
    if not side_by_side:
        side_by_side = max((os.cpu_count() or 1) // experiment.threads, 1)
        side_by_side = min(side_by_side, experiment.jobs_per_gpu) if timings.on_a_gpu else side_by_side

    def summary(own: Collection[Task]) -> dict[str, Any]:
        states = [job.state(begun) for job in own]
        seconds = [
            timings.seconds(job) for job, state in zip(own, states, strict=True) if state != "finished"
        ]
        hours = None if None in seconds else round(sum(filter(None, seconds)) / 3600 / side_by_side, 3)
        return {state: states.count(state) for state in STATES} | {"hours_left": hours} | _gpu_hours(own)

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
        **{key: total[key] for key in ("hours_left", "gpu_hours_left", "gpu_hours_guessed")},
        "gpu": CARD,
        "side_by_side": side_by_side,
        "has_timings": bool(timings.samples),
        "untimed": sorted(untimed),
        "total": total,
        "studies": {name: summary(own.values()) for name, own in studies.items()},
        "running": [str(log) for log, runs in begun.items() if runs],
        "failures": [{"log": str(log), "cause": cause_in(log)} for log in failed],
    }


def as_text(status: Mapping[str, Any]) -> str:
    headings: dict[str, str] = {state: state.title() for state in STATES}
    headings |= {"gpu_hours_left": "GPU-hours left", "gpu_hours_guessed": "Of those guessed"}
    notes = [
        "A job is a judge, a shared job, or a row with its training and its scores. Studies share many.",
        f"GPU-hours are for each job alone on an {status['gpu']}, in fp32. DAST's steps at its paper's sizes",
        "were measured there. The time of every other job is a guess from its number of steps.",
    ]
    if status["has_timings"] or not status["untimed"]:
        headings["hours_left"] = "Hours left here"
        notes.append(
            f"The hours here are for {status['side_by_side']} side by side, and count a running job whole."
        )
    if status["untimed"]:
        notes.append(
            f"Nothing tells yet how long these take here: {', '.join(status['untimed'])}. See --measure."
        )
    named = [*status["studies"].items(), ("In all", status["total"])]
    rows = [[name, *(each[key] for key in headings)] for name, each in named]
    lines = [tabulate(rows, ["Study", *headings.values()], floatfmt=".2f", missingval="?"), "", *notes]
    lines += [f"Running: {log}" for log in status["running"]]
    lines += [f"\nFailed: {each['cause']}\nIts log is {each['log']}" for each in status["failures"]]
    return "\n".join(lines)
