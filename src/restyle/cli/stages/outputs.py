from pathlib import Path

from restyle.cli.options import Endpoint
from restyle.cli.stages.options import (
    AllReferences,
    Data,
    Device,
    Judges,
    Out,
    Threads,
    app,
    named_folders,
    settings,
)


@app.command()
def transfer(
    model: Path,
    data: Data,
    out: Out,
    device: Device = "cpu",
    threads: Threads = None,
    endpoint: Endpoint = None,
) -> None:
    """Transfer the test set with a model."""
    from restyle.data.corpus import Dataset
    from restyle.stages.transfer import transfer_test

    transfer_test(model, Dataset(data), out, device, threads, endpoint)


@app.command()
def copy(data: Data, out: Out) -> None:
    """Write the inputs as outputs."""
    from restyle.data.corpus import Dataset
    from restyle.stages.outputs import write_copy

    write_copy(Dataset(data), out)


@app.command()
def published(data: Data, out: Out) -> None:
    """Align released outputs with the test set."""
    from restyle.data.corpus import Dataset
    from restyle.data.registry import Release
    from restyle.stages.outputs import write_release

    write_release(settings(Release), Dataset(data), out)


@app.command()
def store(run: Path, data: Data, out: Out) -> None:
    """Store one trained run in a form that can be committed."""
    from restyle.data.corpus import Dataset
    from restyle.stages.stored_runs import keep

    keep(run, Dataset(data), out)


@app.command("take-over")
def take_over(kept: Path, data: Data, out: Out) -> None:
    """Rebuild a run's outputs from results/reference."""
    from restyle.data.corpus import Dataset
    from restyle.stages.stored_runs import take_over

    take_over(kept, Dataset(data), out)


@app.command("all-references")
def all_references(data: Data, out: Out) -> None:
    """Align every set of human rewrites with the test set."""
    from restyle.data.corpus import Dataset
    from restyle.data.registry import RewriteFiles
    from restyle.stages.human_rewrites import write_all_references

    write_all_references(settings(RewriteFiles).parts, Dataset(data), out)


@app.command()
def score(
    run: Path, judges: Judges, data: Data, all_references: AllReferences = None, threads: Threads = None
) -> None:
    """Score a run's outputs."""
    from restyle.data.corpus import Dataset
    from restyle.stages.human_rewrites import read_all_references
    from restyle.stages.score import open_judges, score_run

    opened = open_judges(named_folders(judges), threads)
    score_run(run, Dataset(data), opened, read_all_references(all_references))
