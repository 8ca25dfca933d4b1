"""A study's table, and the judges'."""

from collections.abc import Hashable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from restyle.config.run import PUBLISHED, percent
from restyle.config.study import JudgePlan, Plan
from restyle.files import read_record
from restyle.reporting.collect import METRIC_LABELS, cap_notes, summarise, system_label
from restyle.reporting.render import Table

Record = Mapping[Hashable, Any]

_REMARKS = {
    "missing": "Missing: the run has not been made.",
    "taken over": "Taken over: stored outputs from results/reference, scored again by these judges.",
    "below threshold": "Below threshold: no checkpoint reached the dev S-acc asked for; the best was kept.",
}


def study_table(plan: Plan, scores: pd.DataFrame) -> Table:
    summary = summarise(plan, scores)
    records = summary.to_dict("records")
    with_paper = [metric for metric in plan.metrics if summary[f"{metric}_paper"].notna().any()]
    columns = {
        "Data": [_data(plan, row) for row in records],
        "Sentences": ["" if pd.isna(size) else f"{size:,}" for size in summary["train_sentences"]],
        "Method": [system_label(plan, row["method"], row["variant"], row["source"]) for row in records],
        **{
            METRIC_LABELS[metric] + " (paper)" * (metric in with_paper): [
                _score(row, metric) for row in records
            ]
            for metric in plan.metrics
        },
        "Remarks": [_remarks(row) for row in records],
    }
    notes = [
        "In parentheses: the figure that the paper prints, from its own data and judges." * bool(with_paper),
        "Mean ± standard deviation over seeds." * bool((summary["runs"] > 1).any()),
        "Released: other people's outputs, scored by our judges."
        * any(summary["method"].str.startswith(PUBLISHED)),
        *(note for remark, note in _REMARKS.items() if any(remark in cell for cell in columns["Remarks"])),
        *cap_notes(plan, summary),
        *plan.notes,
    ]
    columns = {name: cells for name, cells in columns.items() if any(cells)}
    return Table(
        title=plan.title,
        header=list(columns),
        cells=[list(row) for row in zip(*columns.values(), strict=True)],
        numeric=[name not in ("Data", "Method", "Remarks") for name in columns],
        notes=[note for note in notes if note],
        values=summary,
    )


def _data(plan: Plan, row: Record) -> str:
    return plan.data_labels[row["target"]] + (
        "" if pd.isna(row["fraction"]) else f" {percent(row['fraction'])}%"
    )


def _score(row: Record, metric: str) -> str:
    mean, spread, paper = (row[metric + suffix] for suffix in ("", "_sd", "_paper"))
    text = "–" if pd.isna(mean) else f"{mean:.1f}"
    return (
        text + ("" if pd.isna(spread) else f" ± {spread:.1f}") + ("" if pd.isna(paper) else f" ({paper:.1f})")
    )


def _remarks(row: Record) -> str:
    remarks = {
        "missing": not row["runs"],
        f"{row['runs_planned'] - row['runs']} of {row['runs_planned']} seeds missing": (
            0 < row["runs"] < row["runs_planned"]
        ),
        "taken over": row["taken_over"],
        "below threshold": row["below_threshold"],
    }
    return ", ".join(remark for remark, applies in remarks.items() if applies)


def judge_table(plan: JudgePlan) -> Table:
    cells, values = [], []
    for row in plan.rows:
        record = read_record(Path(row.folder) / "judge.json", "judge")
        figures = {"larger_class": record["larger_class"], **record["accuracy"], "test_paper": row.printed}
        values.append(
            {"judge": Path(row.folder).name, "train_sentences": record["train_sentences"], **figures}
        )
        shown = ["–" if figure is None else f"{figure:.1f}" for figure in figures.values()]
        cells.append([row.kind, row.label, f"{record['train_sentences']:,}", *shown])
    return Table(
        title="Accuracy of the judges",
        header=["Judge", "Data", "Sentences", "Larger class", "Dev", "Test", "Test, in the paper"],
        cells=cells,
        numeric=[False] * 2 + [True] * 5,
        notes=["The paper's figures are from Table 8 of Li et al. 2019.", *plan.notes],
        values=pd.DataFrame(values),
    )
