"""What a target plans, and what its jobs ask of a cluster."""

import json
import os
import re
import shutil
import signal
import subprocess

import pytest
import yaml
from grammar import TRAINING, write_experiment
from helpers import ROOT, job_counts, planned, read_csv, restyle, snakemake

from restyle.cli.workflow import snakemake_command

PAPER = ROOT / "config/paper.yaml"
SCORERS = {"domain_judge", "content_judge", "strength_judge", "fluency_judge", "vectors", "evaluator"}
SCORERS |= {"read_test_set", "predict_success", "align_references"}


@pytest.mark.parametrize("target", ["main", "results/cpu/tables/main.tex"])
def test_a_table_of_style_and_bleu_trains_no_other_judge(tmp_path, target):
    (tmp_path / "few.yaml").write_text("studies: {main: {metrics: [s_acc, hbleu]}}")
    jobs = planned(tmp_path, target, "--configfile", ROOT / "config/cpu.yaml", "few.yaml")
    assert (jobs["style_judge"], SCORERS & jobs.keys()) == (2, set())


def test_a_second_table_adds_its_judge_and_the_first_stays_done(tmp_path):
    studies = {
        "first": {"title": "First", "metrics": ["s_acc"]},
        "second": {"title": "Second", "metrics": ["content"]},
    }
    write_experiment(tmp_path, methods=["word-list"], studies=studies)

    def left():
        printed = restyle("status", "--configfile", "tiny.yaml", "--json").stdout
        return {name: each["left"] for name, each in json.loads(printed)["studies"].items()}

    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path)
        assert "content_judge" not in job_counts(snakemake(tmp_path, "--", "first"))
        assert left() == {"first": 0, "second": 3}
        more = job_counts(snakemake(tmp_path, "--", "second"))
        assert more == {"content_judge": 1, "score_run": 2, "study_table": 1, "second": 1}
        assert all(row["content"] for row in read_csv(tmp_path / "results/tiny/tables/second.csv"))
        assert planned(tmp_path, "first", "second") == {"study_table": 1, "first": 1}
        assert planned(tmp_path, "first") == {"study_table": 1, "first": 1}
        assert left() == {"first": 0, "second": 0}


def on_slurm(folder, *arguments, configfile="tiny.yaml"):
    """The resources of each job that would be submitted alone, by its first output, and the groups' text."""
    options = ["--dry-run", "--executor", "slurm", "--jobs", "50", "--config", "gpu_partition=cards"]
    options += ["--default-resources", "slurm_partition=plain", "slurm_account=ours", "--"]
    printed = snakemake(folder, *options, *arguments, configfile=configfile)
    jobs = re.findall(
        r"^( *)rule \w+:\n(?:.*\n)*?.*output: ([^,\n]+)(?:.*\n)*?.*resources: (.*)", printed, re.M
    )
    asked = [(bool(indent), path, dict(re.findall(r"(\w+)=([^,]+)", each))) for indent, path, each in jobs]
    return asked, printed


def test_the_papers_tables_are_few_jobs_that_ask_for_little_more_than_they_need(tmp_path):
    asked, printed = on_slurm(tmp_path, "paper_tables", configfile=PAPER)
    counts = job_counts(printed)
    assert 180 < counts["train_run"] < 220
    # Snakemake lists the jobs that run where it does like any other, and only they have no time limit.
    alone = [each for grouped, _, each in asked if not grouped and "runtime" in each]
    assert len(alone) + printed.count("Group job scoring") <= 600
    assert sum(grouped for grouped, *_ in asked) == counts["transfer_test"] + counts["score_run"]
    partitions = {(each.get("gpu", "0"), each["slurm_partition"]) for *_, each in asked}
    assert partitions == {("1", "cards"), ("0", "plain")}

    status = json.loads(restyle("status", "paper_tables", "--configfile", PAPER, "--json").stdout)
    hours = sum(int(each["runtime"]) for each in alone if each.get("gpu") == "1") / 60
    assert 2 < hours / status["gpu_hours_left"] <= 4
    small, large = (
        next(each for _, path, each in asked if path.endswith(f"/dast_imdb_yelp_{share}pct_seed1/model"))
        for share in (1, 100)
    )
    assert all(int(small[name]) < int(large[name]) for name in ("runtime", "mem_mb"))


def test_a_run_that_asks_a_server_takes_no_gpu_and_given_limits_are_kept(tmp_path):
    training = TRAINING | {"prompted": {"endpoint": "http://127.0.0.1:9/v1", "start": "any"}}
    changes = {"device": "auto", "minutes": 77, "memory_mb": 1234}
    write_experiment(tmp_path, methods=["prompted", "controlgen"], training=training, **changes)
    asked = {path.removeprefix("results/tiny/runs/"): each for _, path, each in on_slurm(tmp_path, "main")[0]}
    for file in ("model", "outputs.tsv"):
        job = asked[f"prompted_meals_50pct_seed1/{file}"]
        assert (job["gpu"], job["slurm_partition"], job["runtime"]) == ("0", "plain", "77")
    job = asked["controlgen_meals_50pct_seed1/model"]
    assert (job["gpu"], job["slurm_partition"], job["runtime"], job["mem_mb"]) == ("1", "cards", "77", "1234")


def test_an_experiment_without_a_papers_study_says_so(tmp_path):
    write_experiment(tmp_path)
    assert "No study of tiny has `in_paper: true`" in snakemake(tmp_path, "-n", "paper_tables", check=False)


def test_restyle_run_merges_repeated_options(tmp_path):
    write_experiment(tmp_path)
    (tmp_path / "more.yaml").write_text(yaml.safe_dump({"methods": ["controlgen"]}))
    options = ["--configfile", "tiny.yaml", "--config", "seeds=[1,2]", "--configfile=more.yaml", "-n"]
    command = snakemake_command(["main", *options, "--config", "fractions=[0.25,0.5,1]"])
    printed = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    assert job_counts(printed)["train_run"] == 6
    assert "html_report" not in printed


def test_ctrl_c_is_called_an_interruption_and_leaves_no_failure(finished, tmp_path, monkeypatch):
    monkeypatch.chdir(folder := shutil.copytree(finished, tmp_path / "copy"))
    write_experiment(folder, overrides=[{"when": {"method": "dast"}, "set": {"style": {"steps": 10**6}}}])
    command = snakemake_command(["--cores", "1", "--configfile", "tiny.yaml"])
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    # A process that was started in the background would inherit that Ctrl-C is ignored.
    default = lambda: signal.signal(signal.SIGINT, signal.default_int_handler)  # noqa: E731
    with subprocess.Popen(command, start_new_session=True, preexec_fn=default, **pipes) as workflow:
        next(line for line in workflow.stdout if "Hardware:" in line)
        os.killpg(workflow.pid, signal.SIGINT)
        printed = workflow.communicate(timeout=120)[0]
    assert printed.endswith("The run was interrupted. The same command goes on from the last checkpoints.\n")
    assert "out of memory" not in printed
    status = json.loads(restyle("status", "--configfile", "tiny.yaml", "--json").stdout)
    assert (status["failures"], status["total"]["left"]) == ([], 1)
