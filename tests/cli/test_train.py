"""`restyle train` loses nothing, needs no Snakemake, and fails early or says why."""

import json
import random
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import torch
from grammar import CLASSIFIER, STYLES, TRAINING, sentence, write_domain
from helpers import ROOT
from typer.testing import CliRunner

import restyle
from restyle import RestyleError, load
from restyle.cli import app
from restyle.data.fetch import checksum
from restyle.toolkit.api import jobs
from restyle.toolkit.api.arguments import UserCorpus, configuration
from restyle.toolkit.api.train import _plan, warnings

BRIEF = {"reconstruction": {"steps": 5, "patience": None}, "style": {"steps": 5}, "warm_start": {"steps": 5}}
SETTINGS = {"judges": {"style": CLASSIFIER}, "training": TRAINING | BRIEF, "device": "cpu", "threads": 1}
WITHOUT_SNAKEMAKE = "import sys; sys.modules['snakemake'] = None; import restyle.__main__"


@pytest.fixture
def arguments(tmp_path):
    """Of a command that works, but for `--out`."""
    rng = random.Random(0)
    rows = "".join(f'"{sentence(rng, "meals", style)[0]}",{style}\n' for style in STYLES * 150)
    (tmp_path / "meals.csv").write_text(f"text,label\n{rows}")
    (tmp_path / "tiny.json").write_text(json.dumps(SETTINGS))
    return [tmp_path / "meals.csv", "--method", "controlgen", "--configfile", tmp_path / "tiny.json"]


def train(*arguments):
    """What the command prints, or its error."""
    done = CliRunner().invoke(app, ["train", *map(str, arguments)])
    if done.exception and not isinstance(done.exception, RestyleError):
        raise done.exception
    return str(done.exception or done.stdout)


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


@pytest.fixture
def trained(monkeypatch):
    """The names of the stages that train something, as they are called."""
    called = []

    def noting(stage):
        return lambda *arguments: (called.append(stage.__name__), stage(*arguments))

    for name in ("train_text_cnn", "run_shared_job", "train_run"):
        monkeypatch.setattr(jobs, name, noting(getattr(jobs, name)))
    return called


def test_what_the_user_saves_meanwhile_stays_and_a_second_command_is_locked_out(
    tmp_path, arguments, trained, monkeypatch
):
    disk, work = tmp_path / "disk", tmp_path / "disk.unfinished"
    disk.mkdir()
    (tmp_path / "link").symlink_to(disk)
    inode = disk.stat().st_ino
    command = [sys.executable, "-c", WITHOUT_SNAKEMAKE, "train", *arguments, "--out", tmp_path / "link"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as job:
        assert any("Training a judge" in line for line in job.stdout)
        for path in (disk / "notes.txt", disk / "run.json", work / "config.json"):
            path.write_text("mine")
        monkeypatch.chdir(disk)
        assert "Another restyle train is writing" in train(*arguments, "--out", ".")
        assert f"{disk}/run.json is in the way" in job.stdout.read()
    assert (job.returncode, files_in(disk)) == (1, ["notes.txt", "run.json"])

    (disk / "run.json").rename(disk / "my run.json")
    assert f"{work} is kept" in train(*arguments, "--out", ".")
    assert trained == []
    assert load(tmp_path / "link").styles == STYLES
    # A mount point could not have been replaced.
    assert disk.stat().st_ino == inode
    assert [(disk / name).read_text() for name in ("notes.txt", "my run.json")] == ["mine"] * 2
    assert files_in(work) == ["config.json"]
    assert "exists already" in train(*arguments, "--out", disk)


def test_a_place_that_cannot_be_written_is_refused_at_the_start(tmp_path, arguments):
    assert "Cannot write to" in train(*arguments, "--out", tmp_path / "meals.csv/model")


def test_a_third_label_is_refused_before_anything_else_with_options_that_work(tmp_path, arguments):
    with (tmp_path / "meals.csv").open("a") as file:
        file.write("it was a meal,So so\n")
    said = train(tmp_path / "meals.csv", "--method", "dast-c", "--out", tmp_path / "model")
    assert "meals.csv, line 302: the label 'So so'" in said
    assert "restyle transfers between two styles" in said
    assert not (tmp_path / "model.unfinished").exists()
    options = shlex.split(said.partition("as with ")[2].partition(", or join")[0])
    assert options == ["--style", "negative", "--style", "positive", "--ignore", "so so"]
    # It gets as far as the check of the place.
    assert "Cannot write to" in train(*arguments, *options, "--out", tmp_path / "meals.csv/model")


def test_after_a_failure_only_the_jobs_that_a_change_affects_run_again(tmp_path, arguments, trained):
    def attempt(rate):
        training = SETTINGS["training"] | {"style": {"steps": 5, "optimiser": {"learning_rate": rate}}}
        (tmp_path / "tiny.json").write_text(json.dumps(SETTINGS | {"training": training}))
        trained.clear()
        return train(*arguments, "--out", tmp_path / "model")

    everything = ["train_text_cnn", "run_shared_job", "train_run"]
    cause, kept = attempt(1e30).splitlines()
    assert cause.startswith("Training diverged")
    assert (kept.endswith(f"kept in {tmp_path}/model.unfinished."), trained) == (True, everything)
    with (tmp_path / "meals.csv").open("a") as file:
        file.write("the wine was good .,positive\n")
    assert (attempt(1e30).startswith("Training diverged"), trained) == (True, everything)
    assert (attempt(0.01).startswith("Wrote"), trained) == (True, ["train_run"])


def test_a_source_is_downloaded_into_the_work_folder_and_the_callers_random_numbers_go_on(
    tmp_path, monkeypatch
):
    entry = write_domain(tmp_path / "mirror/someone/films", "films", 100)
    files = {}
    for part in [*entry["pools"]["all"]["parts"], *entry["dev"], *entry["test"], *entry["references"]]:
        path = Path(part.pop("path"))
        part["file"], files[path.name] = f"films/{path.name}", checksum(path.read_bytes(), "sha256")
    origin = {"repository": "someone/films", "commit": "1", "licence": "", "credit": "", "files": files}
    settings = SETTINGS | {"origins": {"films": origin}, "datasets": {"films": entry}}
    monkeypatch.setenv("RESTYLE_MIRROR", str(tmp_path / "mirror"))
    monkeypatch.chdir(tmp_path)
    rng, state = random.Random(0), torch.get_rng_state()
    texts = [sentence(rng, "meals", style)[0] for style in STYLES * 150]
    with torch.no_grad():
        restyle.train(texts, STYLES * 150, "model", "dast", source="films", settings=settings)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["mirror", "model"]
    assert "plot" in json.loads((tmp_path / "model/model.json").read_text())["words"]
    assert torch.get_rng_state().equal(state)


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
        ({"labels": ["a", float("nan"), "b"]}, TypeError, r"labels\[1\] is nan"),
        ({"labels": ["a", "b", "c"]}, restyle.RestyleError, "line 3: the label 'c'"),
        ({}, TypeError, "either `labels` or `rewrites`"),
    ],
)
def test_bad_lists_are_refused_and_leave_nothing_behind(tmp_path, arguments, kind, cause):
    with pytest.raises(kind, match=cause):
        restyle.train(["x", "y", "z"], out=tmp_path / "m", **arguments)
    assert list(tmp_path.iterdir()) == []


def test_quick_cuts_all_steps_by_one_factor(arguments):
    config = configuration(UserCorpus([str(arguments[0])]), "restyle", "imdb", 1, {}, None)
    full, quick = (_plan(config, quick) for quick in (False, True))
    before, after = (each.experiment.settings(each.run).restyle for each in (full, quick))
    assert after.filler.steps / before.filler.steps == pytest.approx(
        after.guide.steps / before.guide.steps, 0.02
    )
    assert after.filler.steps < before.filler.steps / 4
    assert quick.experiment.settings(quick.run).selection.check_every < 50 / 4
    assert "roughly 2 minutes" in quick.announcement


@pytest.mark.parametrize(
    ("dev", "has_pairs", "quick", "said"),
    [
        ({}, False, False, None),
        ({}, False, True, "may break most of the sentences"),
        ({"s_acc": 32, "copy_s_acc": 24}, False, False, "of no use.*better than a copy.*--pairs.*teacher"),
        ({"self_bleu": 12}, False, False, "of no use.*loses most.*--pairs.*teacher"),
        ({"copy_s_acc": 24}, False, False, "Expect broken sentences.*--pairs.*teacher"),
        ({"s_acc": 40, "copy_s_acc": 30, "hbleu": 80, "copy_hbleu": 60}, True, False, None),
        ({"hbleu": 61, "copy_hbleu": 60}, True, False, "of no use.*more pairs"),
    ],
)
def test_the_last_line_says_what_dev_shows_and_what_would_work(dev, has_pairs, quick, said):
    record = {
        "dev": {"s_acc": 90, "copy_s_acc": 3, "self_bleu": 60} | dev,
        "selection": {"reached_threshold": True},
    }
    lines = warnings(record, has_pairs, quick)
    assert re.search(said, lines[-1]) if said else not lines


def test_pairs_need_no_judge_and_only_a_tenth_of_them_is_held_out(tmp_path, monkeypatch):
    monkeypatch.setattr(jobs, "train_text_cnn", None)
    rows = "".join(f"u have {number} of em,You have {number} of them.\n" for number in range(600))
    (tmp_path / "pairs.csv").write_text(f"draft,final\n{rows}")
    flags = "--pairs", "draft", "final", "--method", "replacements", "--out", tmp_path / "m"
    said = train(tmp_path / "pairs.csv", *flags)
    assert "which make 540 pairs" in (tmp_path / "m/README.md").read_text()
    assert "BLEU against their rewrites is 100.0" in said and "wanted style" not in said


def test_a_quick_editor_changes_the_adjective_of_plain_praise_and_adds_nothing(tmp_path):
    table = ROOT / "tests/cases/plain-reviews.csv"
    small = {"restyle": {"source": False, "filler": {"steps": 150}}}
    (tmp_path / "small.json").write_text(json.dumps({"training": small}))
    options = [
        "--text-column",
        "review",
        "--label-column",
        "mood",
        "--source",
        table,
        "--quick",
        "--cores",
        1,
    ]
    assert "Wrote" in train(table, *options, "--configfile", tmp_path / "small.json", "--out", tmp_path / "m")
    starts = ["The room was", "Our room is very", "This soup is", "Their tea seemed really"]
    sentences = [f"{start} {adjective}." for start in starts for adjective in ("good", "lovely", "great")]
    for given, rewrite in zip(
        sentences, load(tmp_path / "m").transfer(sentences, to="negative"), strict=True
    ):
        start, _, adjective = rewrite.rpartition(" ")
        assert (start, adjective in ("poor.", "bad.", "awful.")) == (given.rpartition(" ")[0], True)
