"""The tiny experiment through a real one-node SLURM on loopback. `make test-slurm` runs it."""

import os
import shutil
import socket
import stat
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pytest
from grammar import write_experiment
from helpers import ROOT, read_csv

# The executor plugin drops SLURM_CONF inside a job, so the configuration must be in its default place.
ETC = Path("/etc/slurm")
DAST = "dast_films_meals_50pct_seed1"


def wait_for(condition, what, seconds=900):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, f"Timed out waiting for {what}"
        time.sleep(0.5)
    return found


def output(*command):
    return subprocess.run(command, capture_output=True, text=True).stdout.strip()


@pytest.fixture
def slurm(tmp_path):
    if os.getuid() or not shutil.which("slurmctld"):
        pytest.fail("This test needs root and Debian's slurm-wlm.")
    if list(ETC.glob("slurm.conf")) or list(ETC.glob("gres.conf")) or os.getenv("SLURM_CONF"):
        pytest.fail("This machine has a SLURM configuration already, and the test will not touch it.")
    state, host = tmp_path / "slurm", socket.gethostname().partition(".")[0]
    state.mkdir()
    for number in range(2):
        os.mknod(state / f"gpu{number}", stat.S_IFCHR | 0o600, os.makedev(1, 3 + 2 * number))
    settings = f"""
        ClusterName=restyle
        SlurmctldHost={host}(127.0.0.1)
        CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
        AuthType=auth/none
        CredType=cred/none
        ProctrackType=proctrack/linuxproc
        SelectType=select/cons_tres
        SelectTypeParameters=CR_CPU
        MpiDefault=none
        MinJobAge=86400
        GresTypes=gpu
        SlurmdParameters=config_overrides
        StateSaveLocation={state}
        SlurmdSpoolDir={state}/spool
        SlurmctldPidFile={state}/slurmctld.pid
        SlurmdPidFile={state}/slurmd.pid
        NodeName={host} NodeAddr=127.0.0.1 CPUs=2 RealMemory=16000 Gres=gpu:2
        PartitionName=other Nodes={host} Default=YES State=DOWN
        PartitionName=mine Nodes={host} State=UP
        PartitionName=cards Nodes={host} State=UP
    """
    with ExitStack() as stack:
        for name, text in (("slurm.conf", settings), ("gres.conf", f"Name=gpu File={state}/gpu[0-1]")):
            with (ETC / name).open("x") as file:
                stack.callback((ETC / name).unlink)
                file.writelines(f"{line.strip()}\n" for line in text.splitlines())
        for daemon in ("slurmctld", "slurmd"):
            log = stack.enter_context((state / f"{daemon}.log").open("w"))
            process = stack.enter_context(subprocess.Popen([daemon, "-D"], stdout=log, stderr=log))
            stack.callback(process.terminate)
        wait_for(lambda: "idle" in output("sinfo", "--noheader"), f"the node; see {state}", 60)
        stack.callback(wait_for, lambda: not output("squeue", "--noheader"), "jobs to end", 60)
        stack.callback(output, "scancel", "--user=root")
        yield


def through_slurm(folder):
    command = [sys.executable, "-m", "snakemake", "--profile", "cluster", "--directory", folder]
    command += ["--configfile", folder / "tiny.yaml", "--default-resources", "slurm_partition=mine"]
    command += ["--slurm-status-command", "squeue", "--slurm-no-account"]
    return [
        *command,
        "--slurm-init-seconds-before-status-checks",
        "2",
        "--seconds-between-status-checks",
        "2",
    ]


def test_a_job_is_given_a_gpu_and_fails_since_that_is_no_real_one(slurm, tmp_path):
    write_experiment(tmp_path, device="auto", gpu_partition="cards")
    command = [*through_slurm(tmp_path), "--retries", "0", "--until", "style_judge"]
    assert subprocess.run(command, cwd=ROOT, timeout=900).returncode
    assert "gave this job a GPU" in (tmp_path / "results/tiny/logs/judge/style_meals.log").read_text()
    jobs = output(
        "squeue", "-h", "--states=all", "-O", "State,tres-per-job,Partition,Comment:200"
    ).splitlines()
    assert [line.split()[:3] for line in jobs if "style_judge" in line] == [["FAILED", "gres:gpu:1", "cards"]]
    assert {line.split()[2] for line in jobs if "prepare_data" in line} == {"mine"}


def test_the_experiment_finishes_though_a_job_is_cancelled(slurm, tmp_path):
    # DAST gets enough steps to reach its first checkpoint.
    longer = [{"when": {"method": "dast"}, "set": {"reconstruction": {"steps": 15000}}}]
    # No job may wait for the judge of the study that is not asked for.
    studies = {"main": {"title": "Tiny"}, "other": {"title": "Other", "metrics": ["content"]}}
    write_experiment(tmp_path, overrides=longer, studies=studies)
    command = [*through_slurm(tmp_path), "--", "main"]
    results = tmp_path / "results/tiny"
    with ExitStack() as stack:
        workflow = stack.enter_context(subprocess.Popen(command, cwd=ROOT))
        stack.callback(workflow.kill)
        checkpoint = results / "runs" / DAST / "model.checkpoint"
        wait_for(lambda: checkpoint.exists() or workflow.poll() is not None, "a checkpoint")
        [job] = [
            line.split()[0] for line in output("squeue", "-h", "-o", "%i %k").splitlines() if DAST in line
        ]
        output("scancel", job)
        assert workflow.wait(900) == 0

    assert "Resuming phase" in (results / f"logs/train/{DAST}.log").read_text()
    assert {row["method"] for row in read_csv(results / "tables/main.csv")} == {"copy", "controlgen", "dast"}
    assert not list(results.glob("judges/content*"))
    columns = "State,TimeLimit,MinMemory,Comment:200"
    jobs = output("squeue", "-h", "--states=all", "--sort=i", "-O", columns).splitlines()
    attempts = [line.split()[:3] for line in jobs if "train_run" in line and DAST in line]
    # Three times 15,200 steps of 0.11 seconds, and ten minutes.
    assert attempts == [["CANCELLED", "1:34:00", "4000M"], ["COMPLETED", "3:08:00", "8000M"]]
    # Two data sets, two judges, three shared jobs, three attempts at training, and a group for each row.
    assert len(jobs) == 13
    assert not any("study_table" in line for line in jobs)
