"""A whole experiment on one page, which needs no other file."""

import base64
import io
from collections import defaultdict
from pathlib import Path
from typing import Any

import matplotlib as mpl
from jinja2 import Environment, PackageLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup
from matplotlib.figure import Figure

from restyle.data.corpus import Dataset
from restyle.experiment.plans import Plan, ReportPlan
from restyle.experiment.run import COPY, Run, percent
from restyle.files import read_rows, write_text
from restyle.metrics import metric
from restyle.reporting.collect import read_scores, summarise, system_label
from restyle.reporting.overview import style_against_content, training
from restyle.reporting.samples import drawn_order, mark_changes
from restyle.results import HISTORY, OUTPUT_COLUMNS

# Of each target. More would make the page of a large experiment too heavy to open.
MAX_SENTENCES = 1000


def _address(data: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"


def _drawn(figure: Figure) -> str:
    """The browser sets the text, since it has fonts for every script."""
    with mpl.rc_context({"svg.fonttype": "none", "svg.hashsalt": "restyle"}):
        figure.savefig(drawing := io.BytesIO(), format="svg", metadata={"Date": None})
    return _address(drawing.getvalue(), "svg+xml")


def _table(path: Path) -> Markup:
    """Its Markdown has users' text escaped, and this parser makes no link and passes no HTML."""
    parser = MarkdownIt("zero").enable(["table", "heading", "list", "escape", "entity"])
    return Markup(parser.render(path.read_text(encoding="utf-8")))


def _label(plan: Plan, run: Run) -> str:
    return system_label(plan, run.method, run.variant, run.source)


def _comparison(plan: Plan, target: str, folders: dict[Run, Path]) -> dict[str, Any]:
    """Each system's outputs, with the places of their changed words."""
    inputs = read_rows(folders[Run(method=COPY, target=target)] / "outputs.tsv", OUTPUT_COLUMNS)
    lines = sorted(drawn_order(len(inputs))[:MAX_SENTENCES])
    outputs = {
        f"{_label(plan, run)}, {percent(run.fraction or 1)}%": [
            row[2] for row in read_rows(folder / "outputs.tsv", OUTPUT_COLUMNS)
        ]
        for run, folder in folders.items()
        if run.target == target and run.method != COPY
    }
    if target in plan.data:
        outputs["Human"] = Dataset(Path(plan.data[target])).references()[0]
    return {
        "label": plan.data_labels[target],
        "inputs": [inputs[line][:2] for line in lines],
        "systems": [
            [name, [[each[line], mark_changes(inputs[line][0], each[line]).bold] for line in lines]]
            for name, each in outputs.items()
        ],
    }


def write_report(report: ReportPlan, destination: Path) -> None:
    plan = report.plan
    summary = summarise(plan, read_scores([Path(report.scores)]))
    first_seeds: dict[Run, Run] = {}
    for run in (row.run for row in plan.rows if row.run.name in report.folders):
        first_seeds.setdefault(run.model_copy(update={"seed": None}), run)
    folders = {run: Path(report.folders[run.name]) for run in first_seeds.values()}
    histories: dict[str, dict[str, Path]] = defaultdict(dict)
    for run, folder in folders.items():
        if (folder / HISTORY).is_file():
            group = f"{plan.data_labels[run.target]} {percent(run.fraction or 1)}%"
            histories[group][_label(plan, run)] = folder / HISTORY
    scored = summary[summary["runs"] > 0].groupby("target", sort=False)
    templates = Environment(
        loader=PackageLoader("restyle.reporting", "page"), autoescape=True, undefined=StrictUndefined
    )
    page = templates.get_template("report.html").render(
        title=plan.title,
        sections=[
            (name, _table(Path(table)), [_address(Path(path).read_bytes(), "png") for path in figures])
            for name, (table, *figures) in report.sections.items()
        ],
        definitions={metric(name).label: metric(name).explanation() for name in report.shown},
        scatters={
            plan.data_labels[str(target)]: _drawn(style_against_content(plan, rows))
            for target, rows in scored
        },
        trainings={group: _drawn(training(each)) for group, each in histories.items()},
        comparisons=[_comparison(plan, str(target), folders) for target, _ in scored],
        limit=f"{MAX_SENTENCES:,}",
    )
    write_text(destination, page)
