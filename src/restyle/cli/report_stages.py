"""`restyle stage`: the commands of the rules that make tables, figures and predictions."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from restyle.cli.options import AllReferences, Data, Judges, Out, Threads, named_folders, settings

TableKind = Literal["study", "departures", "samples", "judges", "corpora", "claims"]
FigureKind = Literal["curves", "dial", "confidence", "rewards"]
Runs = Annotated[list[Path] | None, typer.Argument(help="The folders of a study's runs.")]
Readings = Annotated[Path, typer.Option(help="What the stage read-test-set wrote.")]

app = typer.Typer()


@app.command()
def collect(scores: list[Path], out: Out) -> None:
    """Join the runs' score files."""
    from restyle.reporting.collect import collect

    collect(scores, out)


@app.command()
def table(kind: TableKind, out: Out, runs: Runs = None) -> None:
    """Write a table as OUT.md, OUT.csv and OUT.tex."""
    from restyle.planning.plans import ClaimPlan, CorpusPlan, JudgePlan, Plan
    from restyle.reporting import tables
    from restyle.reporting.claims import claim_table
    from restyle.reporting.collect import scores_of

    makers = {
        "study": lambda: tables.study_table(settings(Plan), scores_of(runs or []), runs or []),
        "departures": lambda: tables.departure_table(settings(Plan)),
        "samples": lambda: tables.sample_table(settings(Plan), runs or []),
        "judges": lambda: tables.judge_table(settings(JudgePlan)),
        "corpora": lambda: tables.corpus_table(settings(CorpusPlan)),
        "claims": lambda: claim_table(settings(ClaimPlan)),
    }
    makers[kind]().write(out)


@app.command()
def figure(kind: FigureKind, out: Out, runs: Runs = None) -> None:
    """Draw one of a study's figures as OUT.png and OUT.pdf."""
    from restyle.planning.plans import Plan
    from restyle.reporting.collect import scores_of
    from restyle.reporting.figures import write_figure

    # Rewards are drawn before their runs are scored.
    write_figure(kind, settings(Plan), scores_of([] if kind == "rewards" else runs or []), runs or [], out)


@app.command("stored-tables")
def stored_tables(out: Out) -> None:
    """Write every study's table and figures from the committed scores, into OUT/tables and OUT/figures."""
    from restyle.planning.plans import StoredPlan
    from restyle.reporting.stored import write_stored_tables

    write_stored_tables(settings(StoredPlan), out)


@app.command()
def report(out: Out) -> None:
    """Write a whole experiment as one HTML page."""
    from restyle.planning.plans import ReportPlan
    from restyle.reporting.report import write_report

    write_report(settings(ReportPlan), out)


@app.command()
def summary(
    table: Path,
    files: list[Path],
    out: Out,
    run: Annotated[Path | None, typer.Option(help="The run whose sentences to show.")] = None,
) -> None:
    """Write a table, a few transferred sentences and a list of files as one text."""
    from restyle.reporting.tables import write_summary

    write_summary(table, run, out.parent, files, out)


@app.command()
def reference(root: Path, files: list[Path], out: Out) -> None:
    """Store an experiment's runs, scores, tables and figures in a form that can be committed."""
    from restyle.planning.plans import ShownMetrics
    from restyle.stages.stored_runs import write_reference

    write_reference(root, files, settings(ShownMetrics).by_row, out)


@app.command("read-test-set")
def read_test_set(data: Data, out: Out, threads: Threads = None) -> None:
    """Read the test sentences with the models of success, once for all systems."""
    from restyle.data.corpus import Dataset
    from restyle.toolkit.success.features import open_feature_models, read_test_set

    read_test_set(open_feature_models(None, threads), Dataset(data), out)


@app.command()
def predict(run: Path, data: Data, readings: Readings, out: Out, threads: Threads = None) -> None:
    """Predict how a person would rate each of a run's outputs."""
    from restyle.data.corpus import Dataset
    from restyle.toolkit.success.features import open_feature_models, predict_run

    predict_run(open_feature_models(readings, threads), run, Dataset(data), out)


@app.command("read-rated")
def read_rated(data: Data, readings: Readings, out: Out, threads: Threads = None) -> None:
    """Compute the features of success for the outputs that people rated."""
    from restyle.data.corpus import Dataset
    from restyle.data.registry import Ratings
    from restyle.toolkit.success.features import open_feature_models, read_rated_outputs

    read_rated_outputs(open_feature_models(readings, threads), settings(Ratings), Dataset(data), out)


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
    from restyle.stages.outputs import read_all_references
    from restyle.stages.score import open_judges
    from restyle.toolkit.success.ratings import score_rated

    opened = open_judges(named_folders(judges), threads)
    score_rated(settings(Ratings), Dataset(data), opened, read_all_references(all_references), out)


@app.command()
def agreement(out: Out) -> None:
    """Write how far each metric agrees with people as OUT.*, and its other tables as OUT_*.*."""
    from restyle.planning.plans import AgreementPlan
    from restyle.toolkit.success.agreement import write_agreement

    write_agreement(settings(AgreementPlan), out)


@app.command("fit-success")
def fit_success(rated: Path, out: Out) -> None:
    """Fit the coefficients of success to what the stage score-rated wrote."""
    from restyle.toolkit.success.agreement import fit_coefficients

    fit_coefficients(rated, out)


@app.command()
def sheets(out: Out) -> None:
    """Write each survey's rating sheets, instructions and key into a folder of OUT."""
    from restyle.experiment.study import SurveyPlans
    from restyle.reporting.sheets import write_all_sheets

    write_all_sheets(settings(SurveyPlans).plans, out)


@app.command()
def ratings(surveys: Path, out: Out) -> None:
    """Write a table into OUT for each survey with filled sheets."""
    from restyle.toolkit.files.surveys import write_survey_tables

    write_survey_tables(surveys, out)
