"""`restyle train` loses nothing, leaves nothing running, and fails early or says why."""

import json
import os
import random
import re
import shlex
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest
from grammar import CLASSIFIER, STYLES, TRAINING, sentence

import restyle
from restyle import load
from restyle.api.train.arguments import configuration
from restyle.api.train.one_model import _plan

BRIEF = {"reconstruction": {"steps": 5, "patience": None}, "style": {"steps": 5}, "warm_start": {"steps": 5}}
SETTINGS = {"judges": {"style": CLASSIFIER}, "training": TRAINING | BRIEF, "device": "cpu"}
COMMAND = [sys.executable, "-m", "restyle", "train"]


@pytest.fixture
def arguments(tmp_path):
    """Of a command that works, but for `--out`."""
    rng = random.Random(0)
    rows = "".join(f'"{sentence(rng, "meals", style)[0]}",{style}\n' for style in STYLES * 150)
    (tmp_path / "meals.csv").write_text(f"text,label\n{rows}")
    (tmp_path / "tiny.json").write_text(json.dumps(SETTINGS))
    return [tmp_path / "meals.csv", "--method", "controlgen", "--configfile", tmp_path / "tiny.json"]


def train(folder, *arguments):
    return subprocess.run([*COMMAND, *arguments], cwd=folder, capture_output=True, text=True)


def start(folder, *arguments):
    """Returns once a job has finished."""
    command = [*COMMAND, *arguments]
    job = subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert any("sentences for training" in line for line in job.stdout)
    return job


def working_in(folder):
    found = []
    for link in Path("/proc").glob("[0-9]*/cwd"):
        with suppress(OSError):
            found += [link] if link.readlink() == folder else []
    return found


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def test_what_the_user_saves_meanwhile_stays_and_a_second_command_is_locked_out(tmp_path, arguments):
    disk, work = tmp_path / "disk", tmp_path / "disk.unfinished"
    disk.mkdir()
    (tmp_path / "link").symlink_to(disk)
    inode = disk.stat().st_ino
    with start(tmp_path, *arguments, "--out", "link") as job:
        kept = ["config.json", "results/own/logs/notes.txt"]
        for path in (disk / "notes.txt", disk / "run.json", *(work / name for name in kept)):
            path.write_text("mine")
        assert "Another restyle train is writing" in train(disk, *arguments, "--out", ".").stderr
        assert f"{disk}/run.json is in the way" in job.stdout.read()
    assert (job.returncode, files_in(disk)) == (1, ["notes.txt", "run.json"])

    (disk / "run.json").rename(disk / "my run.json")
    done = train(disk, *arguments, "--out", ".")
    assert "Hardware" not in done.stdout
    assert f"{work} is kept" in done.stdout
    assert load(tmp_path / "link").styles == STYLES
    # A mount point could not have been replaced.
    assert disk.stat().st_ino == inode
    assert [(disk / name).read_text() for name in ("notes.txt", "my run.json")] == ["mine"] * 2
    assert files_in(work) == kept
    assert "exists already" in train(tmp_path, *arguments, "--out", "disk").stderr


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_nothing_outlives_the_command(tmp_path, arguments, ending):
    long = SETTINGS | {"judges": {"style": CLASSIFIER | {"steps": 50_000}}}
    (tmp_path / "tiny.json").write_text(json.dumps(long))
    work = tmp_path / "model.unfinished"
    with start(tmp_path, *arguments, "--out", "model", "--cores", "2") as job:
        try:
            assert any("[style_corpus] Hardware" in line for line in job.stdout)
            job.send_signal(ending)
            deadline = time.monotonic() + 30
            while working_in(work) and time.monotonic() < deadline:
                time.sleep(0.1)
            assert working_in(work) == []
        finally:
            for link in working_in(work):
                with suppress(ProcessLookupError):
                    os.kill(int(link.parent.name), signal.SIGKILL)


def test_a_place_that_cannot_be_written_is_refused_at_the_start(tmp_path, arguments):
    assert "Cannot write to" in train(tmp_path, *arguments, "--out", "meals.csv/model").stderr


def test_a_third_label_is_refused_before_anything_else_with_options_that_work(tmp_path, arguments):
    with (tmp_path / "meals.csv").open("a") as file:
        file.write("it was a meal,So so\n")
    said = train(tmp_path, "meals.csv", "--method", "dast-c", "--out", "model").stderr
    assert "meals.csv, line 302: the label 'So so'" in said
    assert "restyle transfers between two styles" in said
    assert not (tmp_path / "model.unfinished").exists()
    options = shlex.split(said.partition("as with ")[2].partition(", or join")[0])
    assert options == ["--style", "negative", "--style", "positive", "--ignore", "so so"]
    # It gets as far as the check of the place.
    assert "Cannot write to" in train(tmp_path, *arguments, *options, "--out", "meals.csv/model").stderr


def test_a_failure_ends_with_its_cause_and_its_log(tmp_path, arguments):
    wild = CLASSIFIER | {"optimiser": {"learning_rate": 1e30}}
    (tmp_path / "tiny.json").write_text(json.dumps(SETTINGS | {"judges": {"style": wild}}))
    cause, log = train(tmp_path, *arguments, "--out", "model").stderr.splitlines()[-2:]
    assert cause.startswith("A job failed: Training diverged")
    assert "Training diverged" in Path(log.removeprefix("Its log is ")).read_text()


def test_from_python_it_says_what_it_will_do_and_warns_of_a_model_that_only_copies(tmp_path, capfd):
    rng, labels = random.Random(0), [0, 1] * 150
    texts = [sentence(rng, "meals", STYLES[label])[0] for label in labels]
    # No word is that much commoner in one style.
    settings = SETTINGS | {"training": {"word_list": {"ratios": [1e9]}}}
    with ThreadPoolExecutor() as pool:
        model = pool.submit(
            restyle.train, texts, labels, tmp_path / "m", "word-list", settings=settings
        ).result()
    assert model.styles == ("0", "1")
    assert [path.name for path in tmp_path.iterdir()] == ["m"]
    said = capfd.readouterr().err
    assert re.match(
        r"Training a judge of style, and then the method word-list, on \d+ 0 and .* 1 minute,", said
    )
    assert "Of the dev sentences, 0.0% get the wanted style, and self-BLEU is 100.0." in said
    assert re.search(r"\n  (.+)\n    to 1: \1\n", said)
    missed, no_better = said.splitlines()[-2:]
    assert "wanted style in 75% of the dev sentences, and its best checkpoint has 0.0%" in missed
    assert "no better than a copy" in no_better


@pytest.mark.parametrize(
    ("arguments", "kind", "cause"),
    [
        ({"labels": ["a"]}, restyle.RestyleError, "3 texts, but 1 labels"),
        ({"labels": ["a", float("nan"), "b"]}, TypeError, "Item 2 of `labels` is nan"),
        ({"labels": ["a", "b", "c"]}, restyle.RestyleError, "line 3: the label 'c'"),
        ({}, TypeError, "either `labels` or `rewrites`"),
    ],
)
def test_bad_lists_are_refused_and_leave_nothing_behind(tmp_path, arguments, kind, cause):
    with pytest.raises(kind, match=cause):
        restyle.train(["x", "y", "z"], out=tmp_path / "m", **arguments)
    assert list(tmp_path.iterdir()) == []


def test_quick_cuts_all_steps_by_one_factor(arguments):
    config = configuration([str(arguments[0])], "restyle", "imdb", 1, [], {}, {}, None)
    full, quick = (_plan(config, quick) for quick in (False, True))
    before, after = (each.experiment.settings(each.run).restyle for each in (full, quick))
    assert after.filler.steps / before.filler.steps == pytest.approx(
        after.guide.steps / before.guide.steps, 0.02
    )
    assert after.filler.steps < before.filler.steps / 4
    assert "roughly 3 minutes" in quick.announcement
