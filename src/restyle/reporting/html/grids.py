"""A table that the workflow wrote, as the report shows it."""

import json
import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from restyle.metrics import metric
from restyle.reporting.html.glossary import definition, metric_of

_FIGURE = re.compile(r"-?\d+(\.\d+)?")
# A study's table opens with so many metrics, and prefers these: style, content, and both together.
FEW = 4
PREFERRED = ("s_acc", "hbleu", "g_score", "success", "strength", "content", "overall", "self_bleu")
# These say what a study's rows are about, and stand above them.
GROUPING = ("Data", "To")


@dataclass(frozen=True)
class Column:
    header: str
    definition: str
    numeric: bool
    better: str | None
    best: set[int]
    """The rows that have the best value among those of the same data and direction."""
    is_extra: bool
    """It is shown on request."""


@dataclass(frozen=True)
class Grid:
    title: str
    columns: list[Column]
    rows: list[list[str]]
    notes: list[str]
    summary: list[str]
    groups: dict[str, list[int]]
    """The rows of each corpus, fraction and direction. Any other table than a study's has one, unnamed."""
    warnings: list[str]
    """For each row, the remarks that must be seen without asking."""


def read_grid(name: str, path: Path, unranked: Collection[str] = ()) -> Grid:
    """From its JSON. The rows of the `unranked` methods are never marked as the best."""
    table = json.loads(path.read_bytes())
    header, rows, numeric = table["header"], table["rows"], table["numeric"]
    records = [dict(zip(header, row, strict=True)) for row in rows]
    columns, of_a_study = [], "Method" in header
    first = _first_shown(records, header) if of_a_study else header
    for heading, is_numeric in zip(header, numeric, strict=True):
        shown = metric_of(heading) if of_a_study else None
        better = metric(shown).better if shown else None
        best = _best(records, heading, better, unranked) if better else set()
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
        if (name := metric_of(heading)) and any(_FIGURE.match(record[heading]) for record in records)
    }
    names = dict.fromkeys([*(name for name in PREFERRED if name in scored), *scored])
    return ["Method", *(scored[name] for name in list(names)[:FEW])]


def _best(records: list[dict[str, str]], heading: str, better: str, unranked: Collection[str]) -> set[int]:
    groups: dict[str, dict[int, float]] = defaultdict(dict)
    for place, record in enumerate(records):
        if (figure := _FIGURE.match(record[heading])) and record["Method"] not in unranked:
            groups[_group_of(record)][place] = float(figure[0])
    best = set()
    for values in groups.values():
        if len(set(values.values())) > 1:
            extreme = (max if better == "higher" else min)(values.values())
            best |= {place for place, value in values.items() if value == extreme}
    return best
