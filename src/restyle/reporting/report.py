"""The HTML report: a whole experiment on one page, which needs no other file."""

import base64
import io
import json
import math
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

from restyle.data.corpus import Dataset, shuffled_lines
from restyle.experiment.run import COPY, PUBLISHED, Run, percent
from restyle.metrics import metric
from restyle.metrics.declaration import Scored
from restyle.planning.plans import ReportPlan, Section
from restyle.reporting.collect import read_scores, read_sentences, run_label, summarise
from restyle.reporting.findings import Finding, findings
from restyle.reporting.glossary import CAPTIONS, definition, explained, metric_of
from restyle.reporting.margins import MARGIN
from restyle.reporting.report_figures import Training, draw_training, style_against_content
from restyle.settings import applying
from restyle.stages.stored_runs import changes
from restyle.storage.files import HISTORY, OUTPUT_COLUMNS, read_rows, write_text

# A study's table opens with so many metrics, and prefers these: style, content, and both together.
FIRST_METRICS = 4
PREFERRED_METRICS = ("s_acc", "hbleu", "g_score", "success", "strength", "content", "overall", "self_bleu")
# These say what a study's rows are about, and stand above them.
GROUPING = ("Data", "To")
# Test sentences shown of each target. More would make the page of a large experiment too heavy to open.
MAX_SENTENCES = 1000
# A figure with more systems shows a method's variants only if it has no run of the method itself.
MAX_SYSTEMS = 12
FORMAT_NAMES = {
    ".md": "Markdown",
    ".csv": "CSV of all values",
    ".tex": "LaTeX",
    ".png": "PNG",
    ".pdf": "PDF",
    ".svg": "SVG",
}

_NUMBER = re.compile(r"-?\d+(\.\d+)?")


@dataclass(frozen=True)
class Column:
    header: str
    definition: str
    numeric: bool
    better: str | None
    best: set[int]
    """The rows that have the best value among those of the same data and direction."""
    is_extra: bool
    """Whether it is hidden until the reader asks for all columns."""


@dataclass(frozen=True)
class Grid:
    """A table that the workflow wrote, as the report shows it."""

    title: str
    columns: list[Column]
    rows: list[list[str]]
    notes: list[str]
    summary: list[str]
    groups: dict[str, list[int]]
    """The rows of each corpus, fraction and direction. Any other table than a study's has one, unnamed."""
    warnings: list[str]
    """For each row, the remarks that must be seen without asking."""


def read_grid(name: str, path: Path) -> Grid:
    """Read a table from its JSON."""
    table = json.loads(path.read_bytes())
    header, rows, numeric = table["header"], table["rows"], table["numeric"]
    records = [dict(zip(header, row, strict=True)) for row in rows]
    columns, of_a_study = [], "Method" in header
    first = _first_shown(records, header) if of_a_study else header
    for place, (heading, is_numeric) in enumerate(zip(header, numeric, strict=True)):
        shown = metric_of(heading) if of_a_study else None
        better = metric(shown).better if shown else None
        best = {row for row, column in table["best"] if column == place}
        meaning = definition(None if of_a_study else name, heading)
        columns.append(Column(heading, meaning, is_numeric, better, best, heading not in first))
    groups: dict[str, list[int]] = defaultdict(list)
    for place, record in enumerate(records):
        groups[_group_of(record) if of_a_study else ""].append(place)
    remarks = (record.get("Remarks", "").split(", ") for record in records)
    warnings = [", ".join(each for each in own if each != "taken over") for own in remarks]
    return Grid(table["title"], columns, rows, table["notes"], table["summary"], groups, warnings)


def _group_of(record: dict[str, str]) -> str:
    return ", to ".join(record[key] for key in GROUPING if record.get(key))


def _first_shown(records: list[dict[str, str]], header: list[str]) -> list[str]:
    scored = {
        name: heading
        for heading in header
        if (name := metric_of(heading)) and any(_NUMBER.match(record[heading]) for record in records)
    }
    names = dict.fromkeys([*(name for name in PREFERRED_METRICS if name in scored), *scored])
    first = list(names)[:FIRST_METRICS]
    return ["Method", *(scored[name] for name in first), *(MARGIN + metric(name).label for name in first)]


class Samples:
    """A target's test sentences and each system's outputs, in the form that the page's script reads."""

    def __init__(self, report: ReportPlan, target: str) -> None:
        self._report = report
        rows = self._rows(Run(method=COPY, target=target))
        self._lines = sorted(shuffled_lines(len(rows))[:MAX_SENTENCES])
        self._sources, self._to = ([rows[line][column] for line in self._lines] for column in (0, 1))
        sets = Dataset(Path(report.plan.data[target])).references() if target in report.plan.data else []
        self._references = [[each[line] for line in self._lines] for each in sets]

    def _rows(self, run: Run) -> list[list[str]]:
        return read_rows(Path(self._report.folders[run.name]) / "outputs.tsv", OUTPUT_COLUMNS)

    def inputs(self) -> dict[str, Any]:
        return {"sources": self._sources, "to": self._to, "human": next(iter(self._references), None)}

    def outputs(self, run: Run) -> dict[str, Any]:
        rows, columns = self._rows(run), read_sentences(self._report.folders[run.name])
        outputs = [rows[line][2] for line in self._lines]
        scored, found, computed_one = Scored(outputs, self._sources, self._references), {}, False
        for name in self._report.shown:
            declared = metric(name)
            if name in columns and not set(columns[name]) <= {0, 1, 100}:
                values = columns[name][self._lines].tolist()
            elif declared.alone and set(declared.needs) <= ({"references"} if self._references else set()):
                # Such a score has to be computed here, which is slow, so only the first is.
                if computed_one:
                    continue
                values, computed_one = declared.alone(scored), True
            else:
                continue
            digits = declared.decimals if declared.decimals > 1 else None
            found[name] = [None if math.isnan(value) else round(value, digits) for value in values]
        return {
            "changes": [changes(*pair) for pair in zip(self._sources, outputs, strict=True)],
            "passed": [int(value > 0) for value in columns["s_acc"][self._lines]],
            "scores": found,
        }


@dataclass(frozen=True)
class Download:
    name: str
    format: str
    address: str

    @classmethod
    def of(cls, name: str, data: bytes) -> "Download":
        kind = mimetypes.guess_type(name)[0] or "text/plain"
        return cls(
            name, FORMAT_NAMES[Path(name).suffix], f"data:{kind};base64,{base64.b64encode(data).decode()}"
        )


@dataclass(frozen=True)
class Picture:
    label: str
    files: list[Download]
    """The picture in each format. The page shows the first."""
    notes: list[str]


def _drawn(label: str, name: str, figure: Figure, notes: list[str]) -> Picture:
    """Embed a figure as SVG. Its text is left for the browser to set, which has fonts for every script."""
    with mpl.rc_context({"svg.fonttype": "none", "svg.hashsalt": "restyle"}):
        figure.savefig(drawing := io.BytesIO(), format="svg", metadata={"Date": None})
    return Picture(label, [Download.of(f"{name}.svg", drawing.getvalue())], notes)


def _uncrowded(systems: Collection[tuple[str, str, str]]) -> set[tuple[str, str, str]]:
    """Drop variants from these (method, variant, source) triples if a figure could not show them all."""
    plain = {method for method, variant, _ in systems if not variant}
    return {each for each in systems if len(systems) <= MAX_SYSTEMS or not each[1] or each[0] not in plain}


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
        pictures.append(_drawn(label, name, figure, applying(notes)))
    return pictures


def _trainings(report: ReportPlan, runs: list[Run]) -> dict[str, list[Picture]]:
    """Draw each run's training, grouped by target and fraction."""
    groups = defaultdict(list)
    for run in runs:
        folder = Path(report.folders[run.name])
        # A method that trains nothing has only its one check.
        if (folder / HISTORY).is_file() and (training := Training.read(folder)).has_curve():
            data = report.plan.data_label(run.target, run.fraction)
            label = f"{run_label(report.plan, run)}, {data}"
            figure = draw_training(training, label)
            groups[data].append(_drawn(label, f"training_{run.name}", figure, [training.in_words()]))
    return groups


def _with_code(text: str) -> Markup:
    """Set what stands between backticks as code."""
    parts, code = enumerate(re.split("`([^`]+)`", text)), Markup("<code>{}</code>")
    return Markup().join(code.format(each) if place % 2 else each for place, each in parts)


def _section(report: ReportPlan, section: Section) -> dict[str, Any]:
    files: dict[str, list[Download]] = defaultdict(list)
    for path in map(Path, section.files):
        picture = path.stem if path.suffix in (".png", ".pdf") else ""
        files[picture].append(Download.of(path.name, path.read_bytes()))
    grid = read_grid(section.name, Path(section.files[0]).with_suffix(".json"))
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
    """Build the data for the page's script: an index, and blocks that it parses only when they are shown."""
    plan, targets = report.plan, []
    blocks: dict[str, Any] = {}
    for target in dict.fromkeys(run.target for run in runs):
        own = [run for run in runs if run.target == target and run.method != COPY]
        if not own:
            continue
        sentences = Samples(report, target)
        blocks[f"inputs of {target}"] = sentences.inputs()
        blocks |= {run.name: sentences.outputs(run) for run in own}
        systems = {
            run.name: run_label(plan, run) + (f", {percent(run.fraction)}%" if run.fraction else "")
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
    for run in (run for run in report.plan.runs() if run.name in report.folders):
        first_seeds.setdefault(run.without_seed(), run)
    runs = list(first_seeds.values())
    sections = [_section(report, section) for section in report.sections]
    templates = Environment(
        loader=PackageLoader("restyle.reporting", "page"), autoescape=True, undefined=StrictUndefined
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    templates.filters["code"] = _with_code
    deciding = dict.fromkeys(name for each in sections[0]["findings"] for name in each.leads)
    page = templates.get_template("report.html").render(
        title=report.plan.title,
        sections=sections,
        methods=explained(report.plan.labels),
        deciding=list(map(metric, deciding)),
        scatters=_scatters(report, summarise(report.plan, read_scores([Path(report.scores)]))),
        trainings=_trainings(report, runs),
        blocks=_comparisons(report, runs, [each for section in sections for each in section["findings"]]),
        limit=f"{MAX_SENTENCES:,}",
    )
    write_text(destination, page)
