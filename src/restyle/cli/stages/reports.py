from pathlib import Path
from typing import Annotated

import typer

from restyle.cli.stages.options import Out, app, settings


@app.command()
def collect(scores: list[Path], out: Out) -> None:
    """Join the runs' score files."""
    from restyle.reporting.collect import collect

    collect(scores, out)


@app.command()
def table(out: Out, scores: Annotated[list[Path] | None, typer.Argument()] = None) -> None:
    """Write a study's table as OUT.md, OUT.csv and OUT.tex."""
    from restyle.planning.plans import Plan
    from restyle.reporting.collect import read_scores
    from restyle.reporting.tables import study_table

    study_table(settings(Plan), read_scores(scores or [])).write(out)


@app.command("departure-table")
def departure_table(out: Out) -> None:
    """Write how a study's runs depart from their papers as OUT.md, OUT.csv and OUT.tex."""
    from restyle.planning.plans import Plan
    from restyle.reporting.tables import departure_table

    departure_table(settings(Plan)).write(out)


@app.command("judge-table")
def judge_table(out: Out) -> None:
    """Write the judges' accuracies as OUT.md, OUT.csv and OUT.tex."""
    from restyle.planning.plans import JudgePlan
    from restyle.reporting.judges import judge_table

    judge_table(settings(JudgePlan)).write(out)


@app.command("corpus-table")
def corpus_table(out: Out) -> None:
    """Write the sizes of the corpora as OUT.md, OUT.csv and OUT.tex."""
    from restyle.planning.plans import CorpusPlan
    from restyle.reporting.corpora import corpus_table

    corpus_table(settings(CorpusPlan)).write(out)


@app.command()
def claims(out: Out) -> None:
    """Write a verdict on each of the papers' claims as OUT.md, OUT.csv and OUT.tex."""
    from restyle.planning.plans import ClaimPlan
    from restyle.reporting.claims import claim_table

    claim_table(settings(ClaimPlan)).write(out)


@app.command()
def figure(scores: list[Path], out: Out) -> None:
    """Draw a study's curves as OUT.png and OUT.pdf."""
    from restyle.planning.plans import Plan
    from restyle.reporting.collect import read_scores
    from restyle.reporting.curves import draw
    from restyle.reporting.figures import save_figure

    save_figure(draw(settings(Plan), read_scores(scores)), out)


@app.command()
def dial(scores: list[Path], out: Out) -> None:
    """Draw style against content at each strength as OUT.png and OUT.pdf."""
    from restyle.planning.plans import Plan
    from restyle.reporting.collect import read_scores
    from restyle.reporting.dial import draw
    from restyle.reporting.figures import save_figure

    save_figure(draw(settings(Plan), read_scores(scores)), out)


@app.command()
def confidence(runs: list[Path], out: Out) -> None:
    """Draw success as the least sure outputs of a study's runs are dropped, as OUT.png and OUT.pdf."""
    from restyle.planning.plans import Plan
    from restyle.reporting.confidence import draw
    from restyle.reporting.figures import save_figure

    save_figure(draw(settings(Plan), runs), out)


@app.command()
def rewards(runs: list[Path], out: Out) -> None:
    """Draw the rewards of a study's runs during training as OUT.png and OUT.pdf."""
    from restyle.planning.plans import Plan
    from restyle.reporting.figures import save_figure
    from restyle.reporting.rewards import draw

    save_figure(draw(settings(Plan), runs), out)


@app.command()
def samples(runs: list[Path], out: Out) -> None:
    """Write the same inputs through each of a study's runs as OUT.md, OUT.csv and OUT.tex."""
    from restyle.planning.plans import Plan
    from restyle.reporting.samples import sample_table

    sample_table(settings(Plan), runs).write(out)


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
    from restyle.reporting.summary import write_summary

    write_summary(table, run, out.parent, files, out)


@app.command()
def reference(root: Path, files: list[Path], out: Out) -> None:
    """Store an experiment's runs, scores, tables and figures in a form that can be committed."""
    from restyle.stages.stored_runs import write_reference

    write_reference(root, files, out)
