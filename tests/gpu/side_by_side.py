"""An experiment's runs, trained side by side on one GPU without Snakemake, for a limited time."""

import logging
import multiprocessing
import os
import tarfile
import time
from concurrent.futures import ProcessPoolExecutor, as_completed
from functools import partial
from pathlib import Path

import pytest
from filelock import FileLock

from restyle.data.corpus import Dataset
from restyle.metrics import classifier_judge
from restyle.planning.jobs import Jobs
from restyle.reporting.collect import collect
from restyle.stages.score import open_judges, score_run
from restyle.stages.stored_runs import keep
from restyle.storage.files import PARTIAL
from restyle.toolkit.api.jobs import Runner
from restyle.training.checkpoint import Checkpoint
from restyle.training.gpus import JOBS_PER_GPU


class Paused(Exception):
    pass


class TimedRunner(Runner):
    """Waits for a job that another process is doing. After the `deadline`, training saves and stops."""

    def __init__(self, jobs, existing, deadline):
        super().__init__(jobs, Path(), jobs.experiment.threads, existing)
        self._deadline = deadline

    def make(self, path):
        with FileLock(f"{path}.turn.lock"):
            return super().make(path)

    def stop_if_late(self):
        if time.time() > self._deadline:
            raise Paused

    def run_job(self, job, path):
        due, save = Checkpoint.due, Checkpoint.save
        if job.kind != "transfer":
            self.stop_if_late()

        def save_and_stop(*arguments):
            save(*arguments)
            self.stop_if_late()

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(Checkpoint, "due", lambda it: due(it) or time.time() > self._deadline)
            patch.setattr(Checkpoint, "save", save_and_stop)
            if self.experiment.device == "cpu":
                # In a rehearsal a judge knows nothing, and would be refused.
                patch.setattr(classifier_judge, "MIN_ACCURACY", 0)
            super().run_job(job, path)


def finish(experiment, at, existing, deadline, job):
    """Make the judge or shared job at the path `job`, or else train, score and store the run of that name."""
    logging.basicConfig(level=logging.INFO, format=f"{Path(job).name}: %(message)s", force=True)
    runner = TimedRunner(jobs := Jobs(experiment, at), existing, deadline)
    if job not in jobs.rows:
        runner.make(job)
        return
    folder, data = runner.make(at.run(job, "outputs.tsv")).parent, Dataset(runner.make(jobs.test_data(job)))
    judges = {kind: runner.make(path) for kind, path in jobs.judges(job).items()}
    score_run(folder, data, open_judges(judges))
    keep(folder, data, Path(at.kept(job)))


def save(jobs, stem):
    """Write the finished runs as `results/reference` holds them, and their scores."""
    stored = Path(jobs.layout.reference).glob("runs/*")
    if names := sorted(path.name for path in stored if PARTIAL not in path.name):
        with tarfile.open(f"{stem}.tar.gz", "w:gz") as archive:
            for name in names:
                archive.add(jobs.layout.kept(name), f"runs/{name}")
        collect([Path(jobs.layout.run(name, "scores.csv")) for name in names], Path(f"{stem}.csv"))


def side_by_side(jobs, names, existing, seconds, processes, stem):
    """Go on with the runs of these `names`, and return the state of each of their jobs."""
    work, states = partial(finish, jobs.experiment, jobs.layout, existing, time.time() + seconds), {}
    names = [name for name in names if not Path(jobs.layout.kept(name)).exists()]
    first = [path for name in names for path in (jobs.judges(name) | jobs.shared.inputs[name]).values()]
    os.environ[JOBS_PER_GPU] = str(processes)
    save(jobs, stem)
    with ProcessPoolExecutor(processes, multiprocessing.get_context("spawn")) as pool:
        pending = {pool.submit(work, path): path for path in dict.fromkeys([*first, *names])}
        for future in as_completed(pending):
            error = future.exception()
            state = "paused" if isinstance(error, Paused) else "FAILED" if error else "finished"
            if state == "FAILED":
                logging.error("%s failed.", pending[future], exc_info=error)
            states[Path(pending[future]).name] = state
            save(jobs, stem)
    return states
