"""A whole experiment on one page, which needs no other file."""

import base64
import io
import mimetypes
import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib as mpl
import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from matplotlib.figure import Figure

from restyle.experiment.run import COPY, PUBLISHED, Run, percent
from restyle.metrics import metric
from restyle.planning.plans import ReportPlan, Section
from restyle.reporting.collect import read_scores, summarise, system_label
from restyle.reporting.html.findings import Finding, findings
from restyle.reporting.html.glossary import CAPTIONS, explained
from restyle.reporting.html.grids import read_grid
from restyle.reporting.html.outputs import MAX_SENTENCES, Sentences
from restyle.reporting.html.trade_off import style_against_content
from restyle.reporting.html.training import Training, draw
from restyle.storage.files import write_text
from restyle.storage.results import HISTORY

# A figure with more systems than this shows a method's variants only if it has no run of the method itself.
CROWD = 12
FORMATS = {
    ".md": "Markdown",
    ".csv": "CSV of all values",
    ".tex": "LaTeX",
    ".png": "PNG",
    ".pdf": "PDF",
    ".svg": "SVG",
}


@dataclass(frozen=True)
class Download:
    name: str
    format: str
    address: str

    @classmethod
    def of(cls, name: str, data: bytes) -> "Download":
        kind = mimetypes.guess_type(name)[0] or "text/plain"
        return cls(name, FORMATS[Path(name).suffix], f"data:{kind};base64,{base64.b64encode(data).decode()}")


@dataclass(frozen=True)
class Picture:
    label: str
    files: list[Download]
    """The first is shown."""
    notes: list[str]


def _drawn(label: str, name: str, figure: Figure, notes: list[str]) -> Picture:
    """The browser sets the text, since it has fonts for every script."""
    with mpl.rc_context({"svg.fonttype": "none", "svg.hashsalt": "restyle"}):
        figure.savefig(drawing := io.BytesIO(), format="svg", metadata={"Date": None})
    return Picture(label, [Download.of(f"{name}.svg", drawing.getvalue())], notes)


def _uncrowded(systems: Collection[tuple[str, str, str]]) -> set[tuple[str, str, str]]:
    """Of these methods, variants and sources."""
    plain = {method for method, variant, _ in systems if not variant}
    return {each for each in systems if len(systems) <= CROWD or not each[1] or each[0] not in plain}


def _scatters(report: ReportPlan, summary: pd.DataFrame) -> list[Picture]:
    pictures, summary = [], summary[summary["runs"] > 0]
    for target, fraction in summary[["target", "fraction"]].dropna().drop_duplicates().to_numpy():
        # The copy has no fraction, and is in each.
        rows = summary[(summary["target"] == target) & (summary["fraction"].fillna(fraction) == fraction)]
        systems = list(zip(rows["method"], rows["variant"], rows["source"], strict=True))
        kept = _uncrowded(set(systems))
        rows = rows[[each in kept for each in systems]]
        notes = {
            "Hollow marks are outputs from elsewhere.": rows["method"].str.startswith(PUBLISHED).any(),
            "A system with several seeds is shown by their mean.": rows["runs"].max() > 1,
            "Variants are left out.": len(rows) < len(systems),
        }
        label = report.plan.data_label(target, fraction)
        name = f"style-and-content_{target}_{percent(fraction)}pct"
        figure = style_against_content(report.plan, rows, label)
        pictures.append(_drawn(label, name, figure, [note for note in notes if notes[note]]))
    return pictures


def _trainings(report: ReportPlan, runs: list[Run]) -> dict[str, list[Picture]]:
    """By target and fraction."""
    groups = defaultdict(list)
    for run in runs:
        folder = Path(report.folders[run.name])
        # A method that trains nothing has only its one check.
        if (folder / HISTORY).is_file() and (training := Training.read(folder)).has_curve():
            data = report.plan.data_label(run.target, run.fraction)
            label = f"{system_label(report.plan, run.method, run.variant, run.source)}, {data}"
            picture = _drawn(label, f"training_{run.name}", draw(training, label), [training.in_words()])
            groups[data].append(picture)
    return groups


def _with_code(text: str) -> Markup:
    """What stands between backticks is set as code."""
    pieces = enumerate(re.split("`([^`]+)`", text))
    return Markup().join(
        Markup("<code>{}</code>").format(each) if place % 2 else each for place, each in pieces
    )


def _section(report: ReportPlan, section: Section) -> dict[str, Any]:
    files: dict[str, list[Download]] = defaultdict(list)
    for path in map(Path, section.files):
        files[path.stem if path.suffix in (".png", ".pdf") else ""].append(
            Download.of(path.name, path.read_bytes())
        )
    unranked = [report.plan.labels[method] for method in report.unranked]
    grid = read_grid(section.name, Path(section.files[0]).with_suffix(".json"), unranked)
    return {
        "name": section.name,
        "grid": grid,
        "downloads": files.pop(""),
        "pictures": [
            Picture(grid.title, own, [CAPTIONS[stem.removeprefix(section.name)]])
            for stem, own in files.items()
        ],
        "findings": findings(report, section),
    }


def _comparisons(report: ReportPlan, runs: list[Run], leads: list[Finding]) -> dict[str, Any]:
    """What the page's script reads at once, and each block that it reads only when that is shown."""
    plan, targets = report.plan, []
    blocks: dict[str, Any] = {}
    for target in dict.fromkeys(run.target for run in runs):
        own = [run for run in runs if run.target == target and run.method != COPY]
        if not own:
            continue
        sentences = Sentences(report, target)
        blocks |= {f"inputs of {target}": sentences.inputs()} | {
            run.name: sentences.outputs(run) for run in own
        }
        systems = {
            run.name: system_label(plan, run.method, run.variant, run.source)
            + (f", {percent(run.fraction)}%" if run.fraction else "")
            for run in own
        }
        best = [run.name for lead in leads for run in lead.leaders if run.name in systems]
        first = list(dict.fromkeys([*best, *systems]))[:2]
        targets.append(
            {"name": target, "label": plan.data_labels[target], "systems": [*systems.items()], "first": first}
        )
    shown = {name: metric(name) for name in report.shown}
    described = [[name, each.label, each.explanation()] for name, each in shown.items()]
    return {"index": {"targets": targets, "metrics": described}, **blocks}


def write_report(report: ReportPlan, destination: Path) -> None:
    first_seeds: dict[Run, Run] = {}
    for run in (row.run for row in report.plan.rows if row.run.name in report.folders):
        first_seeds.setdefault(run.without_seed(), run)
    runs = list(first_seeds.values())
    sections = [_section(report, section) for section in report.sections]
    templates = Environment(
        loader=PackageLoader("restyle.reporting", "page"), autoescape=True, undefined=StrictUndefined
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    templates.filters["code"] = _with_code
    page = templates.get_template("report.html").render(
        title=report.plan.title,
        sections=sections,
        methods=explained(report.plan.labels),
        deciding=[
            metric(name)
            for name in dict.fromkeys(name for each in sections[0]["findings"] for name in each.leads)
        ],
        scatters=_scatters(report, summarise(report.plan, read_scores([Path(report.scores)]))),
        trainings=_trainings(report, runs),
        blocks=_comparisons(report, runs, [each for section in sections for each in section["findings"]]),
        limit=f"{MAX_SENTENCES:,}",
    )
    write_text(destination, page)
