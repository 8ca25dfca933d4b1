from pathlib import Path
from typing import Annotated

import typer

from restyle.cli.stages.options import Data, Out, app, settings


@app.command()
def fetch(out: Out) -> None:
    """Download one file and verify it."""
    from restyle.data.fetch import fetch
    from restyle.data.registry import Download

    fetch(settings(Download), out)


@app.command("fetch-models")
def fetch_models(
    models: Annotated[list[str] | None, typer.Argument(metavar="NAME@COMMIT ...")] = None,
) -> None:
    """Download pretrained models into Hugging Face's cache."""
    for model in models or []:
        from restyle.networks.hub import download

        download(model)


@app.command()
def prepare(out: Out) -> None:
    """Read a data set and write splits that share no sentence."""
    from restyle.data.prepare import prepare
    from restyle.data.registry import Recipe

    prepare(settings(Recipe), out)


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
