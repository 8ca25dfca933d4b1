"""What the Snakefile's rules need besides the plan: commands, wildcards, inputs, and causes of failure."""

import json
import os
import re
import shlex
import sys
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from restyle.data.registry import Part
from restyle.experiment.experiment import Experiment
from restyle.storage.activity import JOB_LOG, MARK, PRIVATE_OPTIONS
from restyle.storage.contents import require_files
from restyle.storage.fingerprints import PACKAGE
from restyle.training.gpus import JOBS_PER_GPU

# Snakemake names a failed job's log in its report on the job, which `--quiet` drops, and in the command.
_FAILED = re.compile(r"^\s*log: (.+?) \(check log file|\| tee (\S+)' (?:returned|died)", re.MULTILINE)
MAX_JOBS, MAX_LINES = 5, 12
NO_CAUSE = "it ended without a message. It may have been killed, or have run out of memory or time."


def stage(arguments: str, settings: bool = False, device: bool = False, record: bool = False) -> str:
    """Build a `restyle stage` command whose messages go to both the terminal and the rule's log.

    With `record`, a command that has succeeded notes what its result was made from.
    """
    variables, command = f"{JOB_LOG}={{log:q}}", f"python -m restyle stage {arguments}"
    if device:
        variables += f" {JOBS_PER_GPU}={{resources.jobs_per_gpu}}"
        command += " --device {resources.device} --threads {threads}"
    if settings:
        command += " <<< {params.settings:q}"
    noting = ' && mkdir -p "$(dirname {params.record:q})" && echo {params.made_from} > {params.record:q}'
    return f"{variables} {command} 2>&1 | tee {{log:q}}" + (noting if record else "")


def use_this_checkout() -> None:
    """Give jobs this copy of the code and, unless conda is asked for, the Python that runs Snakemake."""
    # Jobs find the user's own modules in the working directory, so planning must too.
    sys.path.append(str(Path.cwd()))
    for variable, first in (("PYTHONPATH", PACKAGE.parent), ("PATH", Path(sys.executable).parent)):
        os.environ[variable] = os.pathsep.join(filter(None, [str(first), os.getenv(variable)]))


def conda_prefix() -> str:
    """Build the start of each command under conda, whose environment lacks restyle and drops PYTHONPATH."""
    prefix = f"set -euo pipefail; export PYTHONPATH={shlex.quote(str(PACKAGE.parent))}; "
    # If another environment is active, conda puts ours in its place in PATH: behind Snakemake's own Python.
    prefix += 'PATH="${CONDA_PREFIX:+$CONDA_PREFIX/bin:}$PATH"; '
    return prefix.replace("{", "{{").replace("}", "}}")


def one_of(names: Iterable[object]) -> str:
    """Build a wildcard constraint that matches just these names.

    Snakemake reads a constraint again for every file of every job, so a list of all runs would make planning
    quadratic. Runs are mostly products of their parts, and the pattern names each part only a few times.
    """
    return _factored({str(name) for name in names}) or "(?!)"


def _factored(names: set[str]) -> str:
    """Build the pattern, grouping the prefixes up to an underscore that the same endings follow."""
    endings: dict[str, set[str]] = defaultdict(set)
    whole = []
    for name in sorted(names):
        beginning, underscore, ending = name.partition("_")
        if underscore:
            endings[beginning].add(ending)
        else:
            whole.append(re.escape(name))
    beginnings: dict[frozenset[str], list[str]] = defaultdict(list)
    for beginning, own in endings.items():
        beginnings[frozenset(own)].append(re.escape(beginning))
    groups = [f"(?:{'|'.join(each)})_(?:{_factored(set(own))})" for own, each in beginnings.items()]
    return "|".join(groups + whole)


def downloads_among(parts: Iterable[Part]) -> list[str]:
    """List the downloads among these parts. A user's files are no inputs, as Snakemake would go by dates."""
    parts = list(parts)
    require_files(*(part.path for part in parts))
    return sorted({str(part.location) for part in parts if not part.path})


def failures(workflow_log: Path) -> str:
    """Give the cause and the log of each job that failed. Snakemake itself mostly prints their settings."""
    text = workflow_log.read_text(encoding="utf-8", errors="replace")
    names = dict.fromkeys(in_report or in_command for in_report, in_command in _FAILED.findall(text))
    logs = [Path(name).absolute() for name in names]
    if interrupted := was_interrupted(workflow_log):
        logs = [log for log in logs if cause_in(log) != NO_CAUSE]
    found = [f"A job failed: {cause_in(log)}\nIts log is {log}" for log in logs[:MAX_JOBS]]
    if len(logs) > MAX_JOBS:
        found.insert(0, f"{len(logs)} jobs failed. These are the first {MAX_JOBS}.")
    if interrupted:
        found.append("The run was interrupted. The same command goes on from the last checkpoints.")
    return "\n\n".join(found)


def was_interrupted(workflow_log: Path) -> bool:
    return b"Terminating processes on user request" in workflow_log.read_bytes()


def forget_interrupted(logs: Path, since: float) -> None:
    """Unmark the jobs that Ctrl-C stopped, so that `restyle status` counts them as left and not as failed."""
    for mark in logs.rglob(f"*{MARK}"):
        with suppress(FileNotFoundError):
            if mark.stat().st_mtime >= since and cause_in(mark.with_suffix("")) == NO_CAUSE:
                mark.unlink()


def cause_in(log: Path) -> str:
    """Find why a job failed: our own error, which may have several lines, or a traceback's last line."""
    lines = log.read_text(encoding="utf-8", errors="replace").strip().splitlines() if log.is_file() else []
    errors = [place for place, line in enumerate(lines) if line.startswith("Error: ")]
    if errors:
        return "\n".join(lines[errors[-1] :][:MAX_LINES]).removeprefix("Error: ")
    if "Traceback (most recent call last):" in lines and lines[-1] != "KeyboardInterrupt":
        return lines[-1]
    return NO_CAUSE


def export_private_options(experiment: Experiment) -> None:
    """Leave each run's private options in the environment, which its jobs inherit."""
    options = {run.name: experiment.settings(run).private_options() for run in experiment.runs()}
    os.environ[PRIVATE_OPTIONS] = json.dumps({name: each for name, each in options.items() if each})
