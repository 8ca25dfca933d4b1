"""A study's table."""

from collections.abc import Hashable, Mapping
from typing import Any

import pandas as pd

from restyle import metrics
from restyle.planning.plans import Plan
from restyle.reporting.collect import pool_note, summarise, system_label
from restyle.reporting.render import Table

Record = Mapping[Hashable, Any]

_ORIGINS = {
    "released": "Released: other people's outputs, scored by our judges.",
    "supplied": "Supplied: a file of outputs that the configuration names, scored by the same judges.",
}
_COLUMNS = {
    "Read": "Read: target sentences drawn in training, repeats included; – where the run did not record it.",
    "Threshold": "Threshold: the dev S-acc that a checkpoint needed.",
    "Width (paper)": "Width: of the network that writes.",
}
_REMARKS = {
    "missing": "Missing: the run has not been made.",
    "taken over": "Taken over: stored outputs from results/reference, scored again by these judges.",
    "below threshold": "Below threshold: no checkpoint reached it; the best was kept.",
}


def study_table(plan: Plan, scores: pd.DataFrame) -> Table:
    if not plan.rows:
        return Table(plan.title, ["Data", "Method"], [["–", "–"]], [False, False], plan.notes, pd.DataFrame())
    summary = summarise(plan, scores)
    records = summary.to_dict("records")
    with_paper = [metric for metric in plan.metrics if summary[f"{metric}_paper"].notna().any()]
    columns = {
        "Data": [_data(plan, row) for row in records],
        "To": ["" if row["direction"] == "both" else row["direction"] for row in records],
        "Sentences": ["" if pd.isna(size) else f"{size:,}" for size in summary["train_sentences"]],
        "Method": [system_label(plan, row["method"], row["variant"], row["source"]) for row in records],
        **{
            metrics.metric(metric).label + (" (paper)" if metric in with_paper else ""): [
                _score(row, metric) for row in records
            ]
            for metric in plan.metrics
        },
        "Seeds": [str(row["runs"]) if _trained(row) else "" for row in records],
        "Read": [_read(row) for row in records],
        "Threshold": [f"{row['threshold']:g}" if _trained(row) else "" for row in records],
        "Width (paper)": [_width(row) for row in records],
        "Remarks": [_remarks(row) for row in records],
    }
    columns = {name: cells for name, cells in columns.items() if any(cells)}
    key = []
    if with_paper:
        key.append("In parentheses: the figure that the paper prints, from its own data and judges.")
    if (summary["runs"] > 1).any():
        key.append("Mean ± standard deviation over seeds.")
    key += [note for name, note in _COLUMNS.items() if name in columns]
    key += [note for kind, note in _ORIGINS.items() if any(f", {kind}" in each for each in columns["Method"])]
    key += [note for remark, note in _REMARKS.items() if remark in " ".join(columns.get("Remarks", []))]
    notes = [" ".join(key), pool_note(plan, summary), *plan.notes]
    return Table(
        title=plan.title,
        header=list(columns),
        cells=[list(row) for row in zip(*columns.values(), strict=True)],
        numeric=[name not in ("Data", "To", "Method", "Remarks") for name in columns],
        notes=[note for note in notes if note],
        values=summary,
    )


def departure_table(plan: Plan) -> Table:
    values = [(who, phrase) for who, phrases in plan.departures.items() for phrase in phrases]
    return Table(
        title=f"Departures from the papers: {plan.title}",
        header=["Runs", "Departures"],
        cells=[[who, "; ".join(phrases)] for who, phrases in plan.departures.items()] or [["–", "–"]],
        numeric=[False, False],
        notes=[],
        values=pd.DataFrame(values, columns=["runs", "departure"]),
    )


def _trained(row: Record) -> bool:
    """Released outputs, the copy and a missing run have no threshold."""
    return not pd.isna(row["threshold"])


def _read(row: Record) -> str:
    if not _trained(row):
        return ""
    return "–" if pd.isna(row["target_sentences_read"]) else f"{row['target_sentences_read']:,}"


def _width(row: Record) -> str:
    return "" if pd.isna(row["width"]) else f"{row['width']} ({row['width_paper']})"


def _data(plan: Plan, row: Record) -> str:
    return plan.data_label(row["target"], None if pd.isna(row["fraction"]) else row["fraction"])


def _score(row: Record, metric: str) -> str:
    mean, spread, paper = (row[metric + suffix] for suffix in ("", "_sd", "_paper"))
    form = f".{metrics.metric(metric).decimals}f"
    text = "–" if pd.isna(mean) else f"{mean:{form}}"
    text += "" if pd.isna(spread) else f" ± {spread:{form}}"
    return text + ("" if pd.isna(paper) else f" ({paper:{form}})")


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
