from pathlib import Path
from typing import Annotated

import typer

from restyle.cli.stages.options import AllReferences, Data, Judges, Out, Threads, app, named_folders, settings

Readings = Annotated[Path, typer.Option(help="What the stage read-test-set wrote.")]


@app.command("read-test-set")
def read_test_set(data: Data, out: Out, threads: Threads = None) -> None:
    """Read the test sentences with the models of success, once for all systems."""
    from restyle.data.corpus import Dataset
    from restyle.stages.predict import open_reader, read_test_set

    read_test_set(open_reader(None, threads), Dataset(data), out)


@app.command()
def predict(run: Path, data: Data, readings: Readings, out: Out, threads: Threads = None) -> None:
    """Predict how a person would rate each of a run's outputs."""
    from restyle.data.corpus import Dataset
    from restyle.stages.predict import open_reader, predict_run

    predict_run(open_reader(readings, threads), run, Dataset(data), out)


@app.command("read-rated")
def read_rated(data: Data, readings: Readings, out: Out, threads: Threads = None) -> None:
    """Compute the features of success for the outputs that people rated."""
    from restyle.data.corpus import Dataset
    from restyle.data.registry import Ratings
    from restyle.stages.predict import open_reader, read_rated_outputs

    read_rated_outputs(open_reader(readings, threads), settings(Ratings), Dataset(data), out)


@app.command("take-over-predictions")
def take_over_predictions(kept: Path, out: Out) -> None:
    """Copy predictions from results/reference."""
    from restyle.stages.stored_runs import copy

    copy(kept, out)


@app.command("score-rated")
def score_rated(
    judges: Judges,
    data: Data,
    out: Out,
    all_references: AllReferences = None,
    threads: Threads = None,
) -> None:
    """Score each output that people rated."""
    from restyle.data.corpus import Dataset
    from restyle.data.registry import Ratings
    from restyle.stages.human_rewrites import read_all_references
    from restyle.stages.rated import score_rated
    from restyle.stages.score import open_judges

    opened = open_judges(named_folders(judges), threads)
    score_rated(settings(Ratings), Dataset(data), opened, read_all_references(all_references), out)


@app.command()
def agreement(out: Out) -> None:
    """Write how far each metric agrees with people as OUT.*, and its other tables as OUT_*.*."""
    from restyle.planning.plans import AgreementPlan
    from restyle.reporting.agreement.tables import write_agreement

    write_agreement(settings(AgreementPlan), out)


@app.command("fit-success")
def fit_success(rated: Path, out: Out) -> None:
    """Fit the coefficients of success to what the stage score-rated wrote."""
    from restyle.reporting.agreement.rated import fit_coefficients

    fit_coefficients(rated, out)
