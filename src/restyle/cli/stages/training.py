from pathlib import Path
from typing import Annotated

import typer

from restyle.cli.logs import log_as
from restyle.cli.options import Endpoint
from restyle.cli.stages.options import Data, Device, Out, Source, Threads, app, named_folders, settings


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


@app.command()
def train(
    inputs: Annotated[
        list[str],
        typer.Argument(
            metavar="NAME=PATH ...", help="The subset, data and judge, any source, and the run's shared jobs."
        ),
    ],
    out: Out,
    device: Device = "auto",
    threads: Threads = None,
    endpoint: Endpoint = None,
) -> None:
    """Train one run and write its model folder."""
    from restyle.experiment.run import TrainingJob
    from restyle.stages.train import train_run

    job = settings(TrainingJob)
    log_as(job.run.name)
    train_run(job, named_folders(inputs), out, device, threads, endpoint)


@app.command("shared-job")
def shared_job(
    name: str,
    out: Out,
    reads: Annotated[list[Path] | None, typer.Argument()] = None,
    device: Device = "auto",
    threads: Threads = None,
) -> None:
    """Do a job that several runs start from, such as warm_start."""
    from restyle.stages.shared_job import JobValues, run_shared_job

    log_as(out.name)
    run_shared_job(name, settings(JobValues).model_dump(), reads or [], out, device, threads)
