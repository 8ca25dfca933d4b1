import csv
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from contextlib import chdir, contextmanager
from importlib.metadata import EntryPoint
from pathlib import Path

import pytest
import torch
import yaml
from typer.testing import CliRunner

from restyle import installed, methods, metrics
from restyle.cli import app
from restyle.data.batches import Batch
from restyle.metrics.scorer import Scorer
from restyle.toolkit.files import configuration

ROOT = Path(__file__).parents[1]
CPU = torch.device("cpu")

needs_mirror = pytest.mark.skipif(not os.getenv("RESTYLE_MIRROR"), reason="RESTYLE_MIRROR is not set")
needs_cuda = pytest.mark.cuda


def load_experiment(config):
    return configuration.load_experiment(config, ROOT / "config")


def shipped(name):
    return yaml.safe_load((ROOT / f"config/{name}.yaml").read_text())


def blocks(path, language):
    return re.findall(rf"^```{language}\n(.*?)^```", path.read_text(), re.DOTALL | re.MULTILINE)


def batch_of(*sentences, styles=None, domains=None):
    zeros = [0] * len(sentences)
    return Batch.of(list(zip(sentences, styles or zeros, domains or zeros, strict=True)))


def read_csv(path, delimiter=","):
    with path.open(newline="") as file:
        return list(csv.DictReader(file, delimiter=delimiter))


def restyle(*arguments, stdin=b""):
    command = [sys.executable, "-m", "restyle", *map(str, arguments)]
    done = subprocess.run(command, input=stdin, capture_output=True)
    return subprocess.CompletedProcess(command, done.returncode, done.stdout.decode(), done.stderr.decode())


def snakemake(folder, *arguments, configfile="tiny.yaml", root=ROOT, check=True):
    """Run the real workflow with `folder` as its working directory, and return all that it printed."""
    command = [sys.executable, "-m", "snakemake", "--snakefile", root / "Snakefile", "--cores", "2"]
    command += ["--configfile", configfile] if configfile else []
    done = subprocess.run(
        [*command, "--nocolor", *arguments],
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert (done.returncode == 0) == check, done.stdout[-6000:]
    return done.stdout


def run_here(folder, *targets):
    """The workflow's own commands in this process, so that torch is loaded only once. Returns the plan."""
    plan = snakemake(folder, "--dry-run", "--printshellcmds", *targets)
    for line in plan.splitlines():
        if command := line.partition("python -m restyle ")[2].rpartition(" 2>&1")[0]:
            words = shlex.split(command)
            words, settings = (words[:-2], words[-1]) if "<<<" in words else (words, "")
            with chdir(folder):
                assert CliRunner().invoke(app, words, settings, catch_exceptions=False).exit_code == 0
    return plan


def planned(folder, *arguments, **options):
    """How many jobs of each rule a dry run finds."""
    return job_counts(snakemake(folder, "--dry-run", *arguments, **options))


def job_counts(printed):
    _, _, stats = printed.rpartition("Job stats:")
    rows = (line.split() for line in stats.partition("\n\n")[0].splitlines())
    return {row[0]: int(row[1]) for row in rows if len(row) == 2 and row[1].isdigit() and row[0] != "total"}


def scores_of(outputs, sources, references=(), to=(), **judges):
    scorer = Scorer(judges)
    return scorer.scores(scorer.read(outputs, sources, references, to))


@contextmanager
def installed_as(folder):
    """As if the plug-in in this folder were installed, in this process."""
    groups = tomllib.loads((folder / "pyproject.toml").read_text())["project"]["entry-points"]
    real = installed.declared

    def declared(group):
        theirs = {name: EntryPoint(name, value, group) for name, value in groups.get(group, {}).items()}
        return real(group) | theirs

    def forget():
        for each in (methods.registration, methods.shared_jobs, methods.all_shared_jobs, metrics.metric):
            each.cache_clear()

    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        patch.setattr(installed, "declared", declared)
        forget()
        yield
    forget()


def compile_latex(folder, body, bibtex=False):
    """The log of the last pass. An error fails the test."""
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not installed")
    preamble = r"\documentclass{article}\usepackage{booktabs,adjustbox}\begin{document}"
    (folder / "paper.tex").write_text(f"{preamble}\n{body}\n\\end{{document}}\n")
    latex = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-draftmode", "paper"]
    for command in [latex, ["bibtex", "paper"], latex, latex] if bibtex else [latex]:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
        assert done.returncode == 0, done.stdout[-2000:]
    return done.stdout
