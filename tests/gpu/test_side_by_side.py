"""Runs that are trained for a limited time go on where they paused, and can be taken over elsewhere."""

import logging
import tarfile
from itertools import count
from types import SimpleNamespace

from gpu import side_by_side as module
from gpu.jobs import InThisProcess, brief
from grammar import NOUNS, write_domain, write_experiment
from helpers import read_csv

from restyle.planning.jobs import Jobs
from restyle.planning.layout import Layout
from restyle.training.gpus import JOBS_PER_GPU

RUN = "controlgen_meals_50pct_seed1"


def test_a_paused_run_goes_on_and_is_stored_with_its_scores(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv(JOBS_PER_GPU, "1")
    monkeypatch.setattr(logging, "basicConfig", lambda **_: None)
    monkeypatch.setattr(module, "ProcessPoolExecutor", lambda *_: InThisProcess())
    # Each look at the clock takes a second.
    monkeypatch.setattr(module, "time", SimpleNamespace(time=count().__next__))
    datasets = {domain: write_domain(tmp_path / "small", domain, 100, 6) for domain in NOUNS}
    experiment = brief(write_experiment(tmp_path, datasets=datasets))
    jobs, stem = Jobs(experiment, Layout("tiny", "work")), tmp_path / "runs"

    assert set(module.side_by_side(jobs, [RUN], {}, 2, 1, stem).values()) == {"paused"}
    assert [path.name for path in tmp_path.rglob("*.checkpoint")] == ["style_meals.checkpoint"]
    assert set(module.side_by_side(jobs, [RUN], {}, 999, 1, stem).values()) == {"finished"}
    assert module.side_by_side(jobs, [RUN], {}, 999, 1, stem) == {}

    assert {row["run"] for row in read_csv(tmp_path / "runs.csv")} == {RUN}
    with tarfile.open(tmp_path / "runs.tar.gz") as archive:
        archive.extractall("results/reference/tiny", filter="data")
    assert Jobs(experiment.model_copy(update={"take_over": True})).routes[RUN] == "take-over"
