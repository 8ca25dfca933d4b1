"""A table that the workflow wrote, as the report shows it."""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from markdown_it import MarkdownIt

from restyle.metrics import metric
from restyle.reporting.html.glossary import definition, metric_of

_FIGURE = re.compile(r"-?\d+(\.\d+)?")


@dataclass(frozen=True)
class Column:
    header: str
    definition: str
    numeric: bool
    better: str | None
    best: set[int]
    """The rows that have the best value among those of the same data and direction."""


@dataclass(frozen=True)
class Grid:
    title: str
    columns: list[Column]
    rows: list[list[str]]
    notes: list[str]
    summary: list[str]


def read_grid(name: str, path: Path, unranked: Collection[str] = ()) -> Grid:
    """From its Markdown. The rows of the `unranked` methods are never marked as the best."""
    parser = MarkdownIt("zero").enable(["table", "heading", "list", "escape", "entity"])
    tokens = parser.parse(path.read_text(encoding="utf-8"))
    texts, numeric = defaultdict(list), []
    for opening, token in pairwise(tokens):
        if token.type == "inline":
            texts[opening.tag].append("".join(part.content for part in token.children or []))
        if token.type == "table_open":
            texts["summary"] = texts.pop("p", [])
        if token.type == "th_open":
            numeric.append("right" in str(token.attrGet("style")))
    header, cells = texts["th"], texts["td"]
    rows = [cells[start : start + len(header)] for start in range(0, len(cells), len(header))]
    records = [dict(zip(header, row, strict=True)) for row in rows]
    # A user's study may have the name of one of the other tables.
    columns, of_a_study = [], "Method" in header
    for heading, is_numeric in zip(header, numeric, strict=True):
        shown = metric_of(heading) if of_a_study else None
        better = metric(shown).better if shown else None
        best = _best(records, heading, better, unranked) if better else set()
        meaning = definition(None if of_a_study else name, heading)
        columns.append(Column(heading, meaning, is_numeric, better, best))
    return Grid(texts["h3"][0], columns, rows, texts["p"], texts["summary"])


def _best(records: list[dict[str, str]], heading: str, better: str, unranked: Collection[str]) -> set[int]:
    groups: dict[tuple[str, str], dict[int, float]] = defaultdict(dict)
    for place, record in enumerate(records):
        if (figure := _FIGURE.match(record[heading])) and record["Method"] not in unranked:
            groups[record["Data"], record.get("To", "")][place] = float(figure[0])
    best = set()
    for values in groups.values():
        if len(set(values.values())) > 1:
            extreme = (max if better == "higher" else min)(values.values())
            best |= {place for place, value in values.items() if value == extreme}
    return best
