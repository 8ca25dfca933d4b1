from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from restyle.cli.logs import log_as
from restyle.cli.stages.options import Data, Device, Out, Source, Threads, app, settings

if TYPE_CHECKING:
    from restyle.methods.declaration import SharedJob

SelectingJudge = Annotated[Path, typer.Option(help="The style judge, which chooses the checkpoint.")]


@app.command()
def judge(
    data: Data, out: Out, source: Source = None, device: Device = "auto", threads: Threads = None
) -> None:
    """Train a style judge or, given a source, a domain judge."""
    from restyle.metrics.judges.settings import JudgeSettings
    from restyle.stages.judges import train_text_cnn

    log_as(out.name)
    train_text_cnn(data, source, settings(JudgeSettings), out, device, threads)


@app.command("content-judge")
def content_judge(data: Data, out: Out) -> None:
    """Train the word vectors that measure content."""
    from restyle.metrics.judges.content import train_content_judge
    from restyle.metrics.judges.settings import ContentSettings

    log_as(out.name)
    train_content_judge(data, settings(ContentSettings), out)


@app.command("strength-judge")
def strength_judge(data: Data, out: Out, device: Device = "auto", threads: Threads = None) -> None:
    """Train the LSTM that measures transfer strength."""
    from restyle.metrics.judges.settings import LstmSettings
    from restyle.stages.judges import train_lstm

    log_as(out.name)
    train_lstm(data, settings(LstmSettings), out, device, threads)


@app.command("fluency-judge")
def fluency_judge(data: Data, out: Out, device: Device = "auto", threads: Threads = None) -> None:
    """Train the language models that measure perplexity."""
    from restyle.data.corpus import Dataset
    from restyle.metrics.judges.fluency import train_fluency_judge
    from restyle.metrics.judges.settings import FluencySettings
    from restyle.training.hardware import Hardware

    log_as(out.name)
    train_fluency_judge(
        Dataset(data), settings(FluencySettings), out, Hardware.choose(device, "fp32", threads)
    )


def train(
    subset: Path,
    data: Data,
    judge: SelectingJudge,
    out: Out,
    source: Source = None,
    device: Device = "auto",
    threads: Threads = None,
    **stages: Path | None,
) -> None:
    """Train one run and write its model folder."""
    from restyle.data.corpus import Dataset
    from restyle.experiment.run import TrainingJob
    from restyle.metrics.judges.classifier import Judge
    from restyle.stages.train import train_run

    job = settings(TrainingJob)
    log_as(job.run.name)
    given = {name: folder for name, folder in stages.items() if folder}
    other = Dataset(source) if source else None
    train_run(job, Dataset(data), subset, Judge.load(judge), out, other, given, device, threads)


def shared_job(
    job: "SharedJob", out: Out, device: Device = "auto", threads: Threads = None, **reads: Path
) -> None:
    """Do a job that several runs start from."""
    from restyle.stages.shared_job import JobValues, run_shared_job

    log_as(out.name)
    paths = [reads[name] for name in job.read_names()]
    run_shared_job(job, settings(JobValues).model_dump(), paths, out, device, threads)
