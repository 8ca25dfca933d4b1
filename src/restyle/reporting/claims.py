"""A verdict on each claim of the papers."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from restyle.config.plans import ClaimPlan, Comparison
from restyle.evaluation.bootstrap import SAMPLES, Columns, System, columns_of, compare, margins
from restyle.reporting.collect import METRIC_LABELS
from restyle.reporting.render import Table
from restyle.results import SENTENCES, UP_TO_ONE

HEADER = [
    "Claim",
    "Where",
    "Data",
    "Metric",
    "Best rival",
    "Printed",
    "Ours",
    "95% interval",
    "Covers",
    "Verdict",
]
COLUMNS = ["claim", "where", "data", "metric", "rival", "printed", "ours", "low", "high", "seeds", "verdict"]

_NOTES = [
    "Printed and Ours: by how much the claimed system beats its best rival. A claim holds above 0. "
    "For perplexity, lower is better. The paper's best rival may be another than ours.",
    f"The interval is a percentile bootstrap of {SAMPLES:,} samples, paired by test sentence and by seed. "
    "Where it covers sentences only, another seed could reverse it; with few seeds it is too narrow. "
    "It never covers the judges, and is not corrected for the number of comparisons.",
    "A verdict is on these runs, whose departures from the papers each study's table lists.",
]
_VERDICTS = {
    "not run": "Not run: one of the systems has no run yet.",
    "not measured": "Not measured: these data have no references, or no study asks for that judge.",
    "needs people": "Needs people: `snakemake sheets` makes the rating sheets.",
}


@cache
def _read(folder: str, direction: str) -> Columns:
    frame = pd.read_csv(Path(folder) / SENTENCES, dtype={"to": str}, keep_default_na=False)
    frame = frame if direction == "both" else frame[frame["to"] == direction]
    return {name: frame[name].to_numpy(float) for name in frame.columns.drop("to")}


def verdict(low: float, high: float) -> str:
    return "holds" if low > 0 else "reversed" if high < 0 else "cannot be told"


def _judge(row: Comparison) -> dict[str, Any]:
    if (metric := row.metric) is None:
        return {"verdict": "needs people"}
    figures = np.array([each.printed for each in row.contenders], dtype=float)
    found = {"printed": margins(metric, figures).min()}
    seeds = sorted(set.intersection(*(set(each.folders) for each in row.contenders)))
    if not seeds:
        return found | {"verdict": "not run"}
    systems = [
        System(each.direction, [_read(each.folders[seed], each.direction) for seed in seeds])
        for each in row.contenders
    ]
    if not all(
        name in each and len(each[name])
        for system in systems
        for each in system.seeds
        for name in columns_of(metric)
    ):
        return found | {"verdict": "not measured"}
    place, ours, low, high = compare(metric, systems)
    rival = row.contenders[place]
    label = rival.label + (
        f", to {rival.direction}" if rival.direction != row.contenders[0].direction else ""
    )
    return found | {
        "rival": label,
        "ours": ours,
        "low": low,
        "high": high,
        "seeds": len(seeds),
        "verdict": verdict(low, high),
    }


def _cells(row: dict[str, Any]) -> list[str]:
    form = "+.3f" if row["metric"] in UP_TO_ONE else "+.1f"
    printed, ours, low, high = ("–" if pd.isna(row[name]) else f"{row[name]:{form}}" for name in COLUMNS[5:9])
    covers = "sentences" + f", {row['seeds']} seeds" * (row["seeds"] != 1)
    measured = [f"{low} to {high}", covers] if row["seeds"] else ["–", "–"]
    start = [row["claim"], row["where"], row["data"] or "–", METRIC_LABELS.get(row["metric"], "–")]
    return [*start, row["rival"] or "–", printed, ours, *measured, row["verdict"]]


def claim_table(plan: ClaimPlan) -> Table:
    rows = [
        dict.fromkeys(COLUMNS) | row.model_dump(exclude={"contenders"}) | _judge(row) for row in plan.rows
    ]
    given: list[Any] = [row["verdict"] for row in rows]
    count = ", ".join(f"{name}: {given.count(name)}" for name in sorted(set(given)))
    return Table(
        title="The papers' claims",
        header=HEADER,
        cells=[_cells(row) for row in rows],
        numeric=[name in ("Printed", "Ours", "95% interval") for name in HEADER],
        notes=[
            f"In all, {count}.",
            *_NOTES,
            *(note for name, note in _VERDICTS.items() if name in given),
            *plan.notes,
        ],
        values=pd.DataFrame(rows).astype({"printed": float, "seeds": "Int64"}),
    )
