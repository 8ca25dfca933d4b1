"""The jobs that take an experiment's time, and how far each is. It goes by the files, without Snakemake."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from restyle.methods.work import record_of_shared
from restyle.planning.jobs import Jobs
from restyle.planning.sharing import Instance
from restyle.storage.files import read_note

State = Literal["finished", "running", "failed", "left"]
JUDGE = "judge"


@dataclass(frozen=True)
class Job:
    """A judge, a shared job, or a row of a table with its training, its transfer and its scores."""

    kind: str
    """`judge`, the name of a shared job or of a method, or empty for a row that needs no training."""
    steps: int
    is_finished: bool
    logs: tuple[str, ...]
    record: Path | None = None
    """What its training wrote, if that is done."""

    def state(self, unfinished: Mapping[Path, bool]) -> State:
        running = [unfinished[log] for log in map(Path, self.logs) if log in unfinished]
        if running:
            return "running" if any(running) else "failed"
        return "finished" if self.is_finished else "left"


def jobs_by_study(jobs: Jobs) -> dict[str, dict[str, Job]]:
    """Each study's jobs by their folders. Studies share many."""
    of_rows = {name: _needs(jobs, name) for name in jobs.available()}
    return {
        title: {folder: job for name in jobs.available(study) for folder, job in of_rows[name].items()}
        for title, study in jobs.experiment.studies.items()
    }


def _needs(jobs: Jobs, name: str) -> dict[str, Job]:
    found = {jobs.layout.run(name): _row(jobs, name)}
    folders = list(jobs.judges(name).values())
    if jobs.routes[name] == "train":
        folders += jobs.shared.inputs[name].values()
    # The list grows by what its shared jobs read.
    for folder in folders:
        if instance := jobs.shared.at.get(folder):
            found[folder] = _shared(jobs, folder, instance)
            folders += [each for each in instance.reads.values() if each in jobs.shared.at]
        else:
            settings = getattr(jobs.experiment.judges, Path(folder).name.partition("_")[0])
            log = jobs.layout.log(f"judge/{Path(folder).name}")
            found[folder] = Job(JUDGE, getattr(settings, "steps", 0), Path(folder).is_dir(), (log,))
    return found


def _shared(jobs: Jobs, folder: str, instance: Instance) -> Job:
    name, done = instance.job.name, Path(folder).is_dir()
    log = jobs.layout.log(f"{name}/{Path(folder).name.removeprefix(f'{name}_')}")
    record = record_of_shared(name, Path(folder)) if done else None
    return Job(name, instance.steps(), done, (log,), record)


def _row(jobs: Jobs, name: str) -> Job:
    run, folder = jobs.rows[name], Path(jobs.layout.run(name))
    stages = ("train", "transfer", "take-over", "published", "copy", "predict", "score")
    logs = tuple(jobs.layout.log(f"{stage}/{name}") for stage in stages)
    scores, record = folder / "scores.csv", folder / "model/run.json"
    if jobs.routes[name] != "train":
        return Job("", 0, scores.is_file(), logs)
    trained = jobs.is_trained(name)
    # Scores of an earlier training stand beside another record.
    outputs = folder / "run.json"
    scored = trained and scores.is_file() and read_note(outputs) == read_note(record)
    return Job(
        run.method, jobs.experiment.settings(run).own_steps(), scored, logs, record if trained else None
    )
