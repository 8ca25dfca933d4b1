"""A verdict on each claim of the papers."""

from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from restyle import metrics
from restyle.metrics.bootstrap import SAMPLES, System, compare, margins
from restyle.metrics.means import columns_of
from restyle.planning.plans import ClaimPlan, Comparison, Contender
from restyle.reporting.collect import read_sentences
from restyle.reporting.fairness import below_threshold, objections
from restyle.reporting.render import Table
from restyle.storage.files import read_record

HEADER = [
    *("Claim", "Where", "Data", "Metric", "Best rival", "Printed", "Ours", "95% interval", "Covers"),
    *("Verdict", "Released outputs", "Remarks"),
]
COLUMNS = [
    *("claim", "where", "data", "metric", "rival", "printed", "ours", "low", "high", "seeds", "verdict"),
    *("reason", "reduced_scale", "supported_by_paper"),
    *("released_rival", "released", "released_low", "released_high"),
    *("judged_by", "ours_as_claimed", "below_threshold"),
]

_NOTES = [
    "Printed and Ours: by how much the claimed system beats its best rival. A claim holds above 0. "
    "For perplexity, lower is better. The paper's best rival may be another than ours. Released outputs: "
    "the same between the authors' own outputs, under our judges, for the rivals that they released.",
    f"The interval is a percentile bootstrap of {SAMPLES:,} samples, paired by test sentence and by seed. "
    "Where it covers sentences only, another seed could reverse it; with few seeds it is too narrow. "
    "It never covers the judges, and is not corrected for the number of comparisons.",
    "A verdict is on these runs, whose departures from the papers each study's table lists. It is at reduced "
    "scale if a pool or a network is smaller than the paper's, or the corpus is split otherwise.",
]
_VERDICTS = {
    "not tested": (
        "Not tested: another corpus stands in the paper's place, or a run is outside its methods' protocol. "
        "Its figure is no evidence for the claim or against it."
    ),
    "not run": "Not run: one of the systems has no run yet.",
    "not measured": "Not measured: these data have no references, or no study asks for that judge.",
    "needs people": "Needs people: `snakemake sheets` makes the rating sheets.",
}
_IN_A_SENTENCE = {
    "holds": "It holds",
    "reversed": "It is reversed",
    "cannot be told": "It cannot be told",
    "not tested": "It is not tested",
    "not measured": "It is not measured",
    "not run": "A run is missing",
    "needs people": "Only people can judge it",
}


def verdict(low: float, high: float) -> str:
    return "holds" if low > 0 else "reversed" if high < 0 else "cannot be told"


def _margin(metric: str, contenders: list[Contender], folders: list[list[str]]) -> dict[str, Any]:
    """The first contender's lead over its best rival, from each one's folders. Empty if it is not scored."""
    systems = [
        System(each.direction, [read_sentences(folder, each.direction) for folder in own])
        for each, own in zip(contenders, folders, strict=True)
    ]
    tables = [table for system in systems for table in system.seeds]
    if not all(any(len(table[name]) for name in columns_of(metric, table)) for table in tables):
        return {}
    place, lead, low, high = compare(metric, systems)
    rival = contenders[place]
    direction = "" if rival.direction == contenders[0].direction else f", to {rival.direction}"
    seeds = min(len(folders[0]), len(folders[place]))
    return {"rival": rival.label + direction, "ours": lead, "low": low, "high": high, "seeds": seeds}


def _of_the_paper(metric: str, contenders: list[Contender]) -> dict[str, Any]:
    """What the paper's table and its authors' outputs say."""
    printed = margins(metric, np.array([each.printed for each in contenders], dtype=float)).min()
    found = {"printed": printed, "supported_by_paper": None if np.isnan(printed) else bool(printed > 0)}
    released = [each for each in contenders if each.released]
    if contenders[0].released and len(released) > 1:
        margin = _margin(metric, released, [[str(each.released)] for each in released])
        names = {
            "ours": "released",
            "rival": "released_rival",
            "low": "released_low",
            "high": "released_high",
        }
        found |= {name: margin.get(key) for key, name in names.items()}
    return found


def _judge(metric: str, row: Comparison) -> dict[str, Any]:
    folders = [[each.folders[seed] for seed in sorted(each.folders)] for each in row.contenders]
    if not all(folders):
        return {"verdict": "not run"}
    recorded = [
        (each.label, [read_record(Path(folder) / "run.json", "run") for folder in own])
        for each, own in zip(row.contenders, folders, strict=True)
    ]
    missed = below_threshold(recorded)
    # The weight has not held the S-acc of a run that missed its threshold.
    judged_by = None if missed else row.judged_by
    margin = _margin(judged_by or metric, row.contenders, folders)
    if margin and judged_by:
        as_claimed = _margin(metric, row.contenders, folders)["ours"]
        margin |= {"judged_by": judged_by, "ours_as_claimed": as_claimed}
    if row.stand_ins:
        reason = f"the paper's corpus is replaced ({', '.join(row.stand_ins)})"
        return margin | {"verdict": "not tested", "reason": reason}
    if not margin:
        return {"verdict": "not measured"}
    if reasons := objections(recorded):
        return margin | {"verdict": "not tested", "reason": "; ".join(reasons)}
    return margin | {
        "verdict": verdict(margin["low"], margin["high"]),
        "reduced_scale": row.reduced,
        "below_threshold": ", ".join(missed),
    }


def _values(row: Comparison) -> dict[str, Any]:
    values = dict.fromkeys(COLUMNS) | row.model_dump(include={"claim", "where", "data", "metric"})
    if row.metric is None:
        return values | {"verdict": "needs people"}
    return values | _of_the_paper(row.metric, row.contenders) | _judge(row.metric, row)


def _cells(row: dict[str, Any]) -> list[str]:
    declared = metrics.metric(row["metric"]) if row["metric"] else None
    form = f"+.{declared.decimals if declared else 1}f"

    def shown(name: str) -> str:
        return "–" if pd.isna(row[name]) else f"{row[name]:{form}}"

    interval, covers, released, remarks = "–", "–", "–", []
    if row["seeds"]:
        interval = f"{shown('low')} to {shown('high')}"
        covers = "sentences" if row["seeds"] == 1 else f"sentences, {row['seeds']} seeds"
    if row["released_rival"]:
        ends = f"{shown('released_low')} to {shown('released_high')}"
        released = f"{shown('released')} ({ends}) over {row['released_rival']}"
    if row["supported_by_paper"] is False:
        remarks.append("The paper's table does not support its text.")
    if declared and row["judged_by"]:
        remarks.append(
            f"Ours is in {metrics.metric(row['judged_by']).label}, since training holds {declared.label} "
            f"level. In {declared.label} it is {shown('ours_as_claimed')}."
        )
    if row["below_threshold"]:
        remarks.append(f"Below threshold: {row['below_threshold']}.")
    if row["reason"]:
        remarks.append(f"{row['reason'][0].upper()}{row['reason'][1:]}.")
    return [
        *(row["claim"], row["where"], row["data"] or "–", declared.label if declared else "–"),
        *(row["rival"] or "–", shown("printed"), shown("ours"), interval, covers),
        row["verdict"] + (", at reduced scale" if row["reduced_scale"] else ""),
        released,
        " ".join(remarks),
    ]


def _in_plain_words(rows: list[dict[str, Any]]) -> str:
    """One claim, with the cases in which each of its verdicts was reached."""
    several_metrics = len({row["metric"] for row in rows}) > 1
    cases: dict[str, list[str]] = {name: [] for name in _IN_A_SENTENCE}
    for row in rows:
        details = [metrics.metric(row["metric"]).label] if several_metrics else []
        if row["judged_by"]:
            details.append(f"judged by {metrics.metric(row['judged_by']).label}")
        if row["below_threshold"]:
            details.append("a run is below its threshold")
        cases[row["verdict"]].append(row["data"] + (f" ({', '.join(details)})" if details else ""))
    sentences = []
    for name, places in cases.items():
        if len(places) == len(rows) and name in _VERDICTS:
            sentences.append(f"{_IN_A_SENTENCE[name]}.")
        elif places:
            sentences.append(f"{_IN_A_SENTENCE[name]} on {'; '.join(places)}.")
    if any(row["reduced_scale"] for row in rows):
        sentences.append("This is at reduced scale.")
    return f"{rows[0]['claim']} ({rows[0]['where']}). {' '.join(sentences)}"


def claim_table(plan: ClaimPlan) -> Table:
    rows = [_values(row) for row in plan.rows]
    given: list[Any] = [row["verdict"] for row in rows]
    count = ", ".join(f"{name}: {given.count(name)}" for name in sorted(set(given)))
    figures = ("printed", "released", "released_low", "released_high", "ours_as_claimed")
    return Table(
        title="The papers' claims",
        summary=[_in_plain_words(list(own)) for _, own in groupby(rows, itemgetter("claim"))],
        header=HEADER,
        cells=[_cells(row) for row in rows],
        numeric=[name in ("Printed", "Ours", "95% interval") for name in HEADER],
        notes=[
            f"In all, {count}.",
            *_NOTES,
            *(note for name, note in _VERDICTS.items() if name in given),
            *plan.notes,
        ],
        values=pd.DataFrame(rows).astype(dict.fromkeys(figures, float) | {"seeds": "Int64"}),
    )
