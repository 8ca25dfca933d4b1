from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from restyle.cli.judges import ContentJudge, FluencyJudge, StrengthJudge, load_scorer
from restyle.cli.stages.options import Data, Out, Threads, app, settings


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

    write_release(settings(Release), Dataset(data), out)


@app.command("take-over")
def take_over(kept: Path, data: Data, out: Out) -> None:
    """Rebuild a run's outputs from results/reference."""
    from restyle.data.corpus import Dataset
    from restyle.runs.reference import take_over

    take_over(kept, Dataset(data), out)


@app.command()
def score(
    run: Path,
    judges: list[Path],
    data: Data,
    content_judge: ContentJudge = None,
    strength_judge: StrengthJudge = None,
    fluency_judge: FluencyJudge = None,
    evaluator: Annotated[Path | None, typer.Option(help="The pre-trained evaluator of RLS.")] = None,
    threads: Threads = None,
) -> None:
    """Score a run's outputs with the style judge, and the domain judge if one follows."""
    import torch

    from restyle.data.corpus import Dataset
    from restyle.runs.score import score_run

    if threads:
        torch.set_num_threads(threads)
    style, domain, *_ = (*judges, None)
    scorer = load_scorer(style, domain, content_judge, strength_judge, fluency_judge)
    if evaluator:
        from restyle.methods.rls.evaluator import Evaluator

        scorer = replace(scorer, evaluator=Evaluator.load(evaluator))
    score_run(run, Dataset(data), scorer)
