"""The same inputs through each system: Table 5 of the DAST paper, and Tables 2 and 6 of the RLS paper."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher
from pathlib import Path

import pandas as pd

from restyle.data.corpus import Dataset
from restyle.data.tables.table import spreadsheet
from restyle.experiment.run import COPY, Run, percent
from restyle.planning.plans import Plan
from restyle.reporting.collect import system_label
from restyle.reporting.render import Marked, Table
from restyle.storage.files import read_rows
from restyle.storage.results import OUTPUT_COLUMNS

HEADER = ["Data", "To", "System", "Sentence"]


def mark_changes(source: str, output: str) -> Marked:
    words = output.split()
    blocks = SequenceMatcher(
        None, source.lower().split(), output.lower().split(), autojunk=False
    ).get_matching_blocks()
    kept = {place for _, start, size in blocks for place in range(start, start + size)}
    return Marked(words, [place for place in range(len(words)) if place not in kept])


def drawn_order(lines: int) -> list[int]:
    """By a hash of the line number, so that nobody chooses what is shown."""
    return sorted(range(lines), key=lambda line: hashlib.sha256(str(line).encode()).digest())


def sample_table(plan: Plan, folders: Sequence[Path]) -> Table:
    found = {folder.name: read_rows(folder / "outputs.tsv", OUTPUT_COLUMNS) for folder in folders}
    sizes = {(row.run.target, row.run.fraction) for row in plan.rows if row.run.fraction}
    several_fractions = len(sizes) > len({target for target, _ in sizes})
    systems: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for run in (row.run for row in plan.rows if row.run.name in found):
        label = "Input" if run.method == COPY else system_label(plan, run.method, run.variant, run.source)
        label += f", {percent(run.fraction)}%" if run.fraction and several_fractions else ""
        systems[run.target].setdefault(label, [output for _, _, output in found[run.name]])
    rows: list[tuple[str, str, str, Marked]] = []
    for target, outputs in systems.items():
        if target in plan.data:
            outputs["Human"] = Dataset(Path(plan.data[target])).references()[0]
        inputs, label = found[Run(method=COPY, target=target).name], plan.data_labels[target]
        shown = {row.direction for row in plan.rows if row.run.target == target}
        order = drawn_order(len(inputs))
        for to in (style for style in plan.styles[target] if shown & {style, "both"}):
            for line in [line for line in order if inputs[line][1] == to][: plan.samples]:
                rows += [
                    (label, to, name, mark_changes(inputs[line][0], each[line]))
                    for name, each in outputs.items()
                ]
    values = [
        [*map(spreadsheet, (*cells, " ".join(text.words))), " ".join(str(place + 1) for place in text.bold)]
        for *cells, text in rows
    ]
    note = "Test sentences drawn at random, through each system's first seed. Bold words are new or moved."
    return Table(
        title=f"{plan.title}: sample sentences",
        header=HEADER,
        cells=rows,
        numeric=[False] * len(HEADER),
        notes=[note, *plan.pool_notes, *plan.notes],
        values=pd.DataFrame(values, columns=[*map(str.lower, HEADER), "changed"]),
    )
