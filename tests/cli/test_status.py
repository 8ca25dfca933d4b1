import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from grammar import write_experiment
from helpers import CPU, ROOT, read_csv, restyle
from typer.testing import CliRunner

from restyle.cli import app
from restyle.storage.activity import JOB_LOG
from restyle.training import progress as timing
from restyle.training.hardware import Hardware
from restyle.training.loop import train
from restyle.training.phase import Phase, Validation, ValidationResult

RUN = "dast_films_meals_50pct_seed1"


def status(*options):
    arguments = ["status", "--configfile", "tiny.yaml", "--json", *options]
    return json.loads(CliRunner().invoke(app, arguments, catch_exceptions=False).stdout)


def test_a_finished_experiment_has_nothing_left_and_a_further_seed_costs_what_the_first_did(
    finished, monkeypatch
):
    monkeypatch.chdir(finished)
    # Two runs and the copy, two judges, two classifiers and a warm start.
    assert [status()[key] for key in ("jobs_done", "jobs_left", "hours_left", "failures")] == [8, 0, 0, []]
    more = status("--config", "seeds=[1, 2]", "--jobs", "1")
    records = [json.loads(path.read_text()) for path in finished.glob("results/tiny/runs/*/model/run.json")]
    seconds = sum(each["train_seconds"] - each["shared_seconds"] for each in records)
    seconds += sum(
        json.loads(path.read_text())["seconds"] for path in finished.glob("results/tiny/shared/*/*.json")
    )
    assert (more["jobs_left"], more["studies"]["main"]["left"]) == (5, 5)
    assert 3600 * more["hours_left"] == pytest.approx(seconds + 4 * (2 * 3 + 3), abs=2)


def test_a_job_is_running_until_it_is_killed_and_has_then_failed(finished, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(finished, tmp_path / "copy"))
    log = f"results/tiny/logs/train/{RUN}.log"
    # It waits for its settings on standard input.
    command = [sys.executable, "-m", "restyle", "stage", "prepare", "--out", "x"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, env=os.environ | {JOB_LOG: log}) as job:
        while not status()["running"]:
            assert job.poll() is None
        assert status()["studies"]["main"]["running"] == 1
        job.kill()
    Path(log).write_text("Error: The disk is full.\n")
    assert status()["failures"] == [{"log": log, "cause": "The disk is full."}]
    said = restyle("status", "--configfile", "tiny.yaml", "--config", "threads=1", "seeds=[1]").stdout
    assert f"Failed: The disk is full.\nIts log is {log}" in said


def test_before_any_run_only_measuring_gives_an_estimate_and_it_leaves_no_result(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_experiment(tmp_path)
    before = status()
    assert (before["hours_left"], before["jobs_left"], "dast" in before["untimed"]) == (None, 8, True)
    measured = CliRunner().invoke(app, ["status", "--configfile", "tiny.yaml", "--json", "--measure"])
    assert json.loads(measured.stdout)["hours_left"] == status()["hours_left"] > 0
    assert f"Timing {RUN} (2 of 2).\n" in measured.stderr
    assert f"  runs/{RUN}/model\n" in measured.stderr
    assert [path.name for path in tmp_path.glob("results/**/*") if path.is_file()] == [".timings"]


def test_the_clock_counts_the_steps_and_checks_that_were_skipped(monkeypatch):
    now = [0]
    monkeypatch.setattr(timing.time, "monotonic", lambda: now[0])

    def passing(seconds):
        now[0] += seconds
        return ValidationResult((0,), {})

    phase = Phase("any", 1000, lambda step: passing(2), [], Validation(lambda: passing(30), every=100))
    with timing.timing_only():
        train(torch.nn.Linear(1, 1), [phase], Hardware(CPU, False), 0)
        assert (now[0], timing.clock()) == (25 * 2 + 30, 1000 * 2 + 10 * 30)


def test_every_study_of_the_papers_has_a_cost_before_any_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    study = {"title": "One", "methods": ["dast"], "targets": ["yelp"], "fractions": [0.01], "seeds": [1]}
    (tmp_path / "one.yaml").write_text(json.dumps({"studies": {"one": study}}))
    files = ("--configfile", "config/paper.yaml", "one.yaml")
    every = json.loads(restyle("status", *files, "--json").stdout)
    assert len(every["studies"]) == 15
    assert all(0 < each["gpu_hours_guessed"] <= each["gpu_hours_left"] for each in every["studies"].values())

    one = json.loads(restyle("status", "one", *files, "--json").stdout)
    assert (list(one["studies"]), one["gpu_hours_left"]) == (
        ["one"],
        every["studies"]["one"]["gpu_hours_left"],
    )
    rows = read_csv(ROOT / "results/reference/speed.csv")
    exact = [
        row for row in rows if (row["device"], row["exact"], row["precision"]) == ("cuda", "true", "fp32")
    ]
    speeds = {row["benchmark"]: float(row["restyle_per_second"]) for row in exact}
    assert one["gpu"] == exact[-1]["processor"]
    hours = 28_350 * 256 * (1 / speeds["reconstruction"] + 1 / speeds["style"]) / 3600
    assert one["gpu_hours_left"] - one["gpu_hours_guessed"] == pytest.approx(hours, abs=0.002)
    assert "?" not in restyle("status", *files).stdout
    assert "paper has no study 'mian'. It has main, curves" in restyle("status", "mian", *files).stderr
