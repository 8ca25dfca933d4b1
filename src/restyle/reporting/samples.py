"""The same inputs through each system: Tables 2 and 6 of the RLS paper."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from restyle.config.run import COPY, percent
from restyle.config.study import Plan
from restyle.files import read_rows
from restyle.reporting.collect import system_label
from restyle.reporting.render import Table, spreadsheet
from restyle.results import OUTPUT_COLUMNS

HEADER = ["Data", "To", "System", "Sentence"]


def sample_table(plan: Plan, folders: Sequence[Path]) -> Table:
    """Inputs are drawn by a hash of their line number, so that nobody chooses them."""
    found = {folder.name: read_rows(folder / "outputs.tsv", OUTPUT_COLUMNS) for folder in folders}
    several_fractions = len({row.run.fraction for row in plan.rows} - {None}) > 1
    systems: dict[str, dict[str, list[list[str]]]] = defaultdict(dict)
    for run in (row.run for row in plan.rows if row.run.name in found):
        label = "Input" if run.method == COPY else system_label(plan, run.method, run.variant, run.source)
        label += f", {percent(run.fraction)}%" if run.fraction and several_fractions else ""
        systems[run.target].setdefault(label, found[run.name])
    cells = []
    for target, outputs in systems.items():
        inputs = outputs["Input"]
        order = sorted(range(len(inputs)), key=lambda line: hashlib.sha256(str(line).encode()).digest())
        for to in plan.styles[target]:
            for line in [line for line in order if inputs[line][1] == to][: plan.samples]:
                cells += [
                    [plan.data_labels[target], to, name, rows[line][2]] for name, rows in outputs.items()
                ]
    return Table(
        title=f"{plan.title}: sample sentences",
        header=HEADER,
        cells=cells,
        numeric=[False] * len(HEADER),
        notes=["Test sentences drawn at random, through each system's first seed.", *plan.notes],
        values=pd.DataFrame(
            [map(spreadsheet, row) for row in cells], columns=[name.lower() for name in HEADER]
        ),
    )
