"""A change reruns the jobs that it affects, and no others. A killed job goes on where it was."""

import json
import os
import shutil
import signal
import subprocess
import sys

import pytest
from grammar import write_experiment
from helpers import ROOT, load_experiment, planned

from restyle.config.contents import BY_CONTENT
from restyle.planning.sharing import Shared

LAST = {"html_report": 1, "write_summary": 1, "all": 1}
REPORTS = {"collect_scores": 1, "study_table": 1, "study_figure": 1, **LAST}
TABLES = {"study_table": 1, "judges": 1, "corpus_table": 1, **LAST}
ONE_RUN = {"train_run": 1, "transfer_test": 1, "score_run": 1, **REPORTS}
TWO_RUNS = {"cut_subset": 1, "train_run": 2, "transfer_test": 2, "score_run": 2, **REPORTS}


@pytest.fixture
def checkout(tmp_path):
    """A copy of the code that a test may edit."""
    for name in ("src/restyle", "workflow", "config", "envs"):
        shutil.copytree(ROOT / name, tmp_path / name)
    shutil.copy(ROOT / "Snakefile", tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    ("module", "addition", "jobs"),
    [
        ("reporting/curves.py", "CHANGED = 1", {"study_figure": 1, **LAST}),
        ("reporting/render.py", "CHANGED = 1", TABLES),
        ("methods/dast.py", "CHANGED = 1", ONE_RUN),
        ("methods/__init__.py", "METHODS['new'] = METHODS['dast']", {}),
        ("training/loop.py", "# A comment.", {}),
    ],
)
def test_a_change_of_code(finished, checkout, module, addition, jobs):
    with (checkout / "src/restyle" / module).open("a") as file:
        file.write(f"\n{addition}\n")
    assert planned(finished, root=checkout) == jobs


@pytest.mark.parametrize(
    ("changes", "jobs"),
    [
        ({"overrides": [{"when": {"method": "dast"}, "set": {"style": {"weight": 2}}}]}, ONE_RUN),
        (
            {"fractions": [0.5, 1]},
            {"style_classifier": 1, **TWO_RUNS},
        ),
        (
            {"seeds": [1, 2]},
            {"style_classifier": 2, "warm_start": 1, **TWO_RUNS},
        ),
        ({"threads": 2, "device": "auto"}, {}),
    ],
)
def test_a_change_of_settings(finished, tmp_path, changes, jobs):
    (tmp_path / "changes.json").write_text(json.dumps(changes))
    assert planned(finished, "--configfile", "tiny.yaml", tmp_path / "changes.json", configfile=None) == jobs


def test_a_deleted_table_is_all_that_is_rebuilt(finished, tmp_path):
    table = finished / "results/tiny/tables/main.tex"
    table.rename(tmp_path / "aside")
    try:
        assert planned(finished) == {"study_table": 1, **LAST}
    finally:
        (tmp_path / "aside").rename(table)


@pytest.fixture
def copied(finished, tmp_path):
    """The finished project as `cp -r` may leave it: its first files are newest, and its corpus has moved."""
    copy = shutil.copytree(finished, tmp_path / "copy", copy_function=shutil.copy)
    for path in [*copy.glob("results/tiny/data/**/*"), *copy.glob("my corpus/*")]:
        os.utime(path)
    config = copy / "tiny.yaml"
    config.write_text(config.read_text().replace(str(finished), str(copy)))
    return copy


def test_a_copy_of_the_project_reruns_only_what_was_changed_in_it(copied):
    with (copied / "results/tiny/runs/dast_films_meals_50pct_seed1/outputs.tsv").open("a") as file:
        file.write("changed")
    assert planned(copied) == {"score_run": 1, **REPORTS}


def test_a_corpus_counts_by_its_content_whatever_its_date(copied):
    corpus = copied / "my corpus/meals.train.positive.txt"
    corpus.write_text(corpus.read_text().replace("lovely", "superb"))
    os.utime(corpus, (0, 0))
    jobs = planned(copied)
    assert (jobs["prepare_data"], jobs["train_run"]) == (1, 2)


def test_word_vectors_count_by_their_content_too(tmp_path):
    def names(file, text):
        (tmp_path / file).write_text(text)
        training = {"rls": {"vectors": {"start": str(tmp_path / file)}}}
        experiment = load_experiment(write_experiment(tmp_path, methods=["rls"], training=training))
        [run] = experiment.runs()
        return Shared(experiment).inputs[run.name], experiment.job(run, BY_CONTENT)

    first, moved, changed = names("a.txt", "good 1"), names("b.txt", "good 1"), names("a.txt", "good 22")
    assert first == moved
    assert (first[0] == changed[0], first[1] == changed[1]) == (False, False)


def test_a_job_ended_by_sigterm_and_sigkill_gives_the_unbroken_jobs_weights(finished, tmp_path):
    experiment = load_experiment(write_experiment(tmp_path))
    run, results = experiment.runs()[-1], finished / "results/tiny"
    (tmp_path / "job.json").write_text(experiment.job(run).model_dump_json())
    saving_often = (
        "import restyle.training.checkpoint as c; c.SECONDS_BETWEEN_SAVES = 0; import restyle.__main__"
    )
    command = [
        sys.executable,
        "-c",
        saving_often,
        "stage",
        "train",
        results / "subsets/meals_50pct_seed1.tsv",
    ]
    command += ["--data", results / "data/meals", "--source", results / "sources/films_meals"]
    command += ["--judge", results / "judges/style_meals", "--warm-start", *results.glob("warm-starts/*")]
    command += ["--out", tmp_path / "model", "--threads", "1", "--device", "cpu"]
    command += ["--target-classifier", *results.glob("classifiers/meals_*")]
    refused = subprocess.run(command, input=(tmp_path / "job.json").read_bytes(), capture_output=True)
    assert b"needs --source-classifier" in refused.stderr
    command += ["--source-classifier", *results.glob("classifiers/films_*")]

    for phase, ending in (("reconstruction 200/", signal.SIGTERM), ("style 100/", signal.SIGKILL), (None, 0)):
        with (
            (tmp_path / "job.json").open() as settings,
            subprocess.Popen(command, stdin=settings, stderr=subprocess.PIPE, text=True) as job,
        ):
            log = ""
            for line in job.stderr:
                log += line
                if phase and phase in line:
                    job.send_signal(ending)
        assert job.returncode == -ending, log
    assert "Resuming phase 'style'" in log
    assert not (tmp_path / "model.checkpoint").exists()
    weights = "model/weights.safetensors"
    assert (tmp_path / weights).read_bytes() == (results / "runs" / run.name / weights).read_bytes()
