"""One command for each rule of the workflow. Settings arrive as JSON on standard input."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from restyle.cli.logs import log_as
from restyle.files import decode

if TYPE_CHECKING:
    from restyle.config.base import Strict

app = typer.Typer(
    help="The workflow's steps, to run without Snakemake. `snakemake -np` prints each with its arguments.",
    no_args_is_help=True,
)

Out = Annotated[Path, typer.Option(help="Where to write.")]
Data = Annotated[Path, typer.Option(help="The target's prepared data.")]
Source = Annotated[Path | None, typer.Option(help="The source's data, prepared for this target.")]
Device = Annotated[str, typer.Option(help="auto, cpu or cuda.")]
Threads = Annotated[int | None, typer.Option(min=1, help="Default: all cores.")]

StrictT = TypeVar("StrictT", bound="Strict")


def _settings(kind: type[StrictT]) -> StrictT:
    return kind.parse(decode(sys.stdin.buffer.read(), "standard input"), "settings on standard input")


@app.command()
def fetch(out: Out) -> None:
    """Download one file and verify it."""
    from restyle.config.registry import Download
    from restyle.data.fetch import fetch

    fetch(_settings(Download), out)


@app.command()
def prepare(out: Out) -> None:
    """Read a data set and write splits that share no sentence."""
    from restyle.config.registry import Recipe
    from restyle.data.prepare import prepare

    prepare(_settings(Recipe), out)


@app.command("prepare-source")
def prepare_source(source: Path, data: Data, out: Out) -> None:
    """Remove a target's dev and test sentences from a source."""
    from restyle.data.corpus import Dataset
    from restyle.data.prepare import prepare_source

    prepare_source(Dataset(source), Dataset(data), out)


@app.command()
def subset(fraction: float, seed: int, data: Data, out: Out) -> None:
    """Cut a share of the training pool."""
    from restyle.data.corpus import Dataset, write_corpus
    from restyle.data.subsets import subset

    write_corpus(out, subset(Dataset(data), fraction, seed))


@app.command()
def judge(
    data: Data, out: Out, source: Source = None, device: Device = "auto", threads: Threads = None
) -> None:
    """Train a style judge or, given a source, a domain judge."""
    from restyle.config.settings import JudgeSettings
    from restyle.data.corpus import Dataset
    from restyle.evaluation.judge import domain_task, style_task, train_judge
    from restyle.training.hardware import Hardware

    log_as(out.name)
    task = domain_task(Dataset(source), Dataset(data)) if source else style_task(Dataset(data))
    name = f"{'domain' if source else 'style'} judge of {data.name}"
    train_judge(name, task, _settings(JudgeSettings), out, Hardware.choose(device, "fp32", threads))


@app.command("warm-start")
def warm_start(source: Path, out: Out, device: Device = "auto", threads: Threads = None) -> None:
    """Train the source autoencoder that several runs start from."""
    from restyle.config.settings import WarmStartJob
    from restyle.data.corpus import Dataset
    from restyle.methods.warm_start import train_warm_start
    from restyle.training.hardware import Hardware

    log_as(out.name)
    job = _settings(WarmStartJob)
    train_warm_start(job, Dataset(source), out, Hardware.choose(device, job.precision, threads))


@app.command()
def classifier(
    sentences: Annotated[Path, typer.Argument(help="A subset of the target, or a prepared source.")],
    data: Data,
    out: Out,
    device: Device = "auto",
    threads: Threads = None,
) -> None:
    """Train the style classifier that guides several runs."""
    from restyle.config.settings import ClassifierJob
    from restyle.data.corpus import Dataset, read_corpus
    from restyle.methods.style_classifier import train_classifier
    from restyle.training.hardware import Hardware

    log_as(out.name)
    job = _settings(ClassifierJob)
    corpus = Dataset(sentences).split("train") if sentences.is_dir() else read_corpus(sentences)
    train_classifier(job, corpus, Dataset(data).styles, out, Hardware.choose(device, job.precision, threads))


@app.command()
def train(
    subset: Path,
    data: Data,
    judge: Annotated[Path, typer.Option(help="The style judge, which chooses the checkpoint.")],
    out: Out,
    source: Source = None,
    warm_start: Annotated[Path | None, typer.Option(help="Weights to start from.")] = None,
    target_classifier: Annotated[Path | None, typer.Option(help="Trained on the subset.")] = None,
    source_classifier: Annotated[Path | None, typer.Option(help="Trained on the source.")] = None,
    device: Device = "auto",
    threads: Threads = None,
) -> None:
    """Train one run and write its model folder."""
    from restyle.config.run import TrainingJob
    from restyle.data.corpus import Dataset
    from restyle.evaluation.judge import Judge
    from restyle.runs.train import train_run

    job = _settings(TrainingJob)
    log_as(job.run.name)
    other = Dataset(source) if source else None
    given = {"target": target_classifier, "source": source_classifier}
    classifiers = {domain: folder for domain, folder in given.items() if folder}
    train_run(
        job, Dataset(data), subset, Judge.load(judge), out, other, warm_start, classifiers, device, threads
    )


@app.command()
def transfer(model: Path, data: Data, out: Out) -> None:
    """Transfer the test set with a model."""
    from restyle.data.corpus import Dataset
    from restyle.runs.transfer import transfer_test

    transfer_test(model, Dataset(data), out)


@app.command()
def copy(data: Data, out: Out) -> None:
    """Write the inputs as outputs."""
    from restyle.data.corpus import Dataset
    from restyle.runs.outputs import write_copy

    write_copy(Dataset(data), out)


@app.command()
def published(data: Data, out: Out) -> None:
    """Align released outputs with the test set."""
    from restyle.config.registry import Release
    from restyle.data.corpus import Dataset
    from restyle.runs.outputs import write_release

    write_release(_settings(Release), Dataset(data), out)


@app.command("take-over")
def take_over(kept: Path, data: Data, out: Out) -> None:
    """Rebuild a run's outputs from results/reference."""
    from restyle.data.corpus import Dataset
    from restyle.runs.reference import take_over

    take_over(kept, Dataset(data), out)


@app.command()
def score(run: Path, judges: list[Path], data: Data) -> None:
    """Score a run's outputs with the style judge, and the domain judge if one follows."""
    from restyle.data.corpus import Dataset
    from restyle.evaluation.judge import Judge
    from restyle.evaluation.scores import Scorer
    from restyle.runs.score import score_run

    style, *domain = (Judge.load(folder) for folder in judges)
    score_run(run, Dataset(data), Scorer(style, domain[0] if domain else None))


@app.command()
def collect(scores: list[Path], out: Out) -> None:
    """Join the runs' score files."""
    from restyle.reporting.collect import collect

    collect(scores, out)


@app.command()
def table(scores: list[Path], out: Out) -> None:
    """Write a study's table as OUT.md, OUT.csv and OUT.tex."""
    from restyle.config.study import Plan
    from restyle.reporting.collect import read_scores
    from restyle.reporting.tables import study_table

    study_table(_settings(Plan), read_scores(scores)).write(out)


@app.command("judge-table")
def judge_table(out: Out) -> None:
    """Write the judges' accuracies as OUT.md, OUT.csv and OUT.tex."""
    from restyle.config.study import JudgePlan
    from restyle.reporting.tables import judge_table

    judge_table(_settings(JudgePlan)).write(out)


@app.command()
def figure(scores: list[Path], out: Out) -> None:
    """Draw a study's curves as OUT.png and OUT.pdf."""
    from restyle.config.study import Plan
    from restyle.reporting.collect import read_scores
    from restyle.reporting.curves import write_figure

    write_figure(_settings(Plan), read_scores(scores), out)


@app.command()
def summary(
    table: Path,
    files: list[Path],
    out: Out,
    run: Annotated[Path | None, typer.Option(help="The run whose sentences to show.")] = None,
) -> None:
    """Write a table, a few transferred sentences and a list of files as one text."""
    from restyle.reporting.summary import write_summary

    write_summary(table, run, out.parent, files, out)


@app.command()
def reference(root: Path, files: list[Path], out: Out) -> None:
    """Store an experiment's runs, scores, tables and figures in a form that can be committed."""
    from restyle.runs.reference import write_reference

    write_reference(root, files, out)
