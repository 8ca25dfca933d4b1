from pathlib import Path
from typing import Annotated

import typer

from restyle.cli.logs import log_as
from restyle.cli.stages.options import Data, Device, Out, Source, Threads, app, settings

SelectingJudge = Annotated[Path, typer.Option(help="The style judge, which chooses the checkpoint.")]
RlsStage = Annotated[Path | None, typer.Option(help="For RLS: what the stage of this name wrote.")]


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
    train_judge(name, task, settings(JudgeSettings), out, Hardware.choose(device, "fp32", threads))


@app.command("content-judge")
def content_judge(data: Data, out: Out) -> None:
    """Train the word vectors that measure content."""
    from restyle.config.judges import ContentSettings
    from restyle.data.corpus import Dataset
    from restyle.vectors.word2vec import train_vectors

    log_as(out.name)
    given = settings(ContentSettings)
    train_vectors([text.lower() for _, text in Dataset(data).split("train")], given, given.seed, out)


@app.command("strength-judge")
def strength_judge(data: Data, out: Out, device: Device = "auto", threads: Threads = None) -> None:
    """Train the LSTM that measures transfer strength."""
    from restyle.config.judges import LstmSettings
    from restyle.data.corpus import Dataset
    from restyle.evaluation.judge import style_task, train_judge
    from restyle.training.hardware import Hardware

    log_as(out.name)
    name, task = f"strength judge of {data.name}", style_task(Dataset(data))
    train_judge(name, task, settings(LstmSettings), out, Hardware.choose(device, "fp32", threads))


@app.command("fluency-judge")
def fluency_judge(data: Data, out: Out, device: Device = "auto", threads: Threads = None) -> None:
    """Train the language models that measure perplexity."""
    from restyle.config.judges import FluencySettings
    from restyle.data.corpus import Dataset
    from restyle.evaluation.fluency import train_fluency_judge
    from restyle.training.hardware import Hardware

    log_as(out.name)
    train_fluency_judge(
        Dataset(data), settings(FluencySettings), out, Hardware.choose(device, "fp32", threads)
    )


@app.command("warm-start")
def warm_start(source: Path, out: Out, device: Device = "auto", threads: Threads = None) -> None:
    """Train the source autoencoder that several runs start from."""
    from restyle.config.settings import WarmStartJob
    from restyle.data.corpus import Dataset
    from restyle.methods.warm_start import train_warm_start
    from restyle.training.hardware import Hardware

    log_as(out.name)
    job = settings(WarmStartJob)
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
    job = settings(ClassifierJob)
    corpus = Dataset(sentences).split("train") if sentences.is_dir() else read_corpus(sentences)
    train_classifier(job, corpus, Dataset(data).styles, out, Hardware.choose(device, job.precision, threads))


@app.command()
def vectors(subset: Path, out: Out) -> None:
    """Train the word vectors of RLS."""
    from restyle.config.rls import StageJob
    from restyle.data.corpus import read_corpus, texts
    from restyle.vectors.word2vec import train_vectors

    log_as(f"vectors {out.name}")
    job = settings(StageJob)
    train_vectors(texts(read_corpus(subset)), job.settings.rls.vectors, job.seed, out)


@app.command()
def evaluator(
    subset: Path, vectors: Path, data: Data, out: Out, device: Device = "auto", threads: Threads = None
) -> None:
    """Pre-train the discriminator and the language models of RLS."""
    from restyle.config.rls import StageJob
    from restyle.data.corpus import Dataset
    from restyle.runs.pretrain import pretrain_evaluator
    from restyle.training.hardware import Hardware

    log_as(f"evaluator {out.name}")
    job = settings(StageJob)
    hardware = Hardware.choose(device, job.settings.precision, threads)
    pretrain_evaluator(job, subset, Dataset(data), vectors, out, hardware)


@app.command()
def generator(
    subset: Path,
    vectors: Path,
    data: Data,
    judge: SelectingJudge,
    out: Out,
    device: Device = "auto",
    threads: Threads = None,
) -> None:
    """Pre-train the generators of RLS."""
    from restyle.config.rls import StageJob
    from restyle.data.corpus import Dataset
    from restyle.evaluation.judge import Judge
    from restyle.runs.pretrain import pretrain_generators
    from restyle.training.hardware import Hardware

    log_as(f"generator {out.name}")
    job = settings(StageJob)
    hardware = Hardware.choose(device, job.settings.precision, threads)
    pretrain_generators(job, subset, Dataset(data), vectors, Judge.load(judge), out, hardware)


@app.command()
def filler(
    subset: Path, source: Path, data: Data, out: Out, device: Device = "auto", threads: Threads = None
) -> None:
    """Train the filler that runs of the method restyle share."""
    from restyle.config.editor import FillerJob
    from restyle.data.corpus import Dataset
    from restyle.methods.editor.shared_filler import train_filler
    from restyle.training.hardware import Hardware

    log_as(f"filler {out.name}")
    job = settings(FillerJob)
    hardware = Hardware.choose(device, job.precision, threads)
    train_filler(job, subset, Dataset(data), Dataset(source), out, hardware)


@app.command()
def train(
    subset: Path,
    data: Data,
    judge: SelectingJudge,
    out: Out,
    source: Source = None,
    warm_start: Annotated[Path | None, typer.Option(help="Weights to start from.")] = None,
    target_classifier: Annotated[Path | None, typer.Option(help="Trained on the subset.")] = None,
    source_classifier: Annotated[Path | None, typer.Option(help="Trained on the source.")] = None,
    vectors: RlsStage = None,
    evaluator: RlsStage = None,
    generator: RlsStage = None,
    filler: Annotated[Path | None, typer.Option(help="For restyle: what that stage wrote.")] = None,
    device: Device = "auto",
    threads: Threads = None,
) -> None:
    """Train one run and write its model folder."""
    from restyle.config.run import TrainingJob
    from restyle.data.corpus import Dataset
    from restyle.evaluation.judge import Judge
    from restyle.runs.train import train_run

    job = settings(TrainingJob)
    log_as(job.run.name)
    other = Dataset(source) if source else None
    given = {"target": target_classifier, "source": source_classifier}
    classifiers = {domain: folder for domain, folder in given.items() if folder}
    given = {"vectors": vectors, "evaluator": evaluator, "generator": generator, "filler": filler}
    stages = {stage: folder for stage, folder in given.items() if folder}
    target, selector = Dataset(data), Judge.load(judge)
    train_run(job, target, subset, selector, out, other, warm_start, classifiers, device, threads, stages)
