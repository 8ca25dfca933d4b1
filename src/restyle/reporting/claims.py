"""A verdict on each claim of the papers, and the rules of a fair comparison.

Methods that share a protocol, as the DAST family does, must keep to it. Any other method trains by its own
recipe. A missed threshold is a result, and another processor is noise, like another seed.
"""

import csv
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from restyle import metrics
from restyle.methods import registration
from restyle.methods.settings import STEERED
from restyle.metrics.intervals import SAMPLES, compare, margins
from restyle.planning.plans import ClaimPlan, Comparison, Contender
from restyle.reporting.collect import read_system
from restyle.reporting.render import Table
from restyle.storage.files import read_lines, read_record

# A run's `run.json`.
Record = Mapping[str, Any]
# A system's label, and its record for each seed.
Recorded = tuple[str, Sequence[Record]]

# Budgets within this share of each other count as equal, since batches come in whole sizes.
BUDGET_TOLERANCE = 0.01
# Two sources compare as the paper's do if the ratio of their sizes is within this factor of the paper's.
SOURCE_TOLERANCE = 2

HEADER = [
    *("Claim", "Where", "Data", "Metric", "Best rival", "Printed", "Ours", "95% interval", "Seeds"),
    *("Verdict", "Released outputs", "Remarks"),
]
COLUMNS = [
    *("claim", "where", "data", "metric", "rival", "printed", "ours", "low", "high", "seeds", "verdict"),
    *("reason", "reduced_scale", "supported_by_paper"),
    *("released_rival", "released", "released_low", "released_high"),
    *("below_threshold", "rival_seeds", "full_size"),
]
FULL_SIZE = "At the papers' sizes"

_NOTES = [
    "Printed and Ours: by how much the claimed system beats its best rival. A claim holds above 0. "
    "For perplexity, lower is better. The paper's best rival may be another than ours. Released outputs: "
    "the same between the authors' own outputs, under our judges, for the rivals that they released.",
    f"The interval covers the test sentences, by a paired bootstrap of {SAMPLES:,} samples, and the seeds, "
    "by Student's t. Seeds: those of the claimed system and of its best rival. A system with one seed "
    "borrows the variance between the seeds of the other systems on its target. If none has several, there "
    "is no interval. A claim is reversed only if one rival's lead holds, with the number of rivals allowed "
    "for. The interval never covers the judges, and is not corrected for the number of claims.",
    "A verdict is on these runs, whose departures from the papers each study's table lists. It is at reduced "
    "scale if a pool or a network is smaller than the paper's, or the corpus is split otherwise.",
]
_VERDICTS = {
    "not tested": (
        "Not tested: a stand-in could itself decide the claim, or the runs are outside the protocol that it "
        "needs. Its figure is no evidence for the claim or against it."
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


def objections(systems: Sequence[Recorded], controlled: bool = False) -> list[str]:
    """List each way in which these systems are outside their protocol. A fair comparison has none.

    An ablation, or a comparison of S-acc, is `controlled`: a setting that steers S-acc would hide its effect.
    """
    records = [record for _, own in systems for record in own]
    protocols = [_protocol(record, controlled) for record in records]
    bound = [record for record, protocol in zip(records, protocols, strict=True) if protocol]
    return [*_other_rules(protocols, controlled), *_other_budgets(bound)]


def other_source_sizes(systems: Sequence[Recorded], paper_sizes: Sequence[int | None]) -> list[str]:
    """Object if the systems' sources are of quite other relative sizes than the paper's."""
    sizes = [
        (own[0]["source_sentences"], paper)
        for (_, own), paper in zip(systems, paper_sizes, strict=True)
        if paper
    ]
    shares = [ours / paper for ours, paper in sizes if ours]
    if not shares or max(shares) <= SOURCE_TOLERANCE * min(shares):
        return []
    ours, papers = (" and ".join(f"{size:,}" for size in each) for each in zip(*sizes, strict=True))
    return [f"the sources have {ours} sentences, where the paper's have {papers}"]


def below_threshold(systems: Sequence[Recorded]) -> list[str]:
    """List the systems that missed their threshold in some seed."""
    missed = [
        label
        for label, records in systems
        if not all(record["selection"].get("reached_threshold", True) for record in records)
    ]
    return list(dict.fromkeys(missed))


def _protocol(record: Record, controlled: bool) -> dict[str, str]:
    method = record["run"]["method"]
    rules = (
        registration(method).settings.parse(record["settings"], f"settings of a run of {method}").protocol()
    )
    return rules if controlled else {rule: value.partition(" at ")[0] for rule, value in rules.items()}


def _other_rules(protocols: Sequence[Mapping[str, str]], controlled: bool) -> Iterable[str]:
    values: dict[str, set[str]] = {}
    for protocol in protocols:
        for rule, value in protocol.items():
            values.setdefault(rule, set()).add(value)
    for rule, found in values.items():
        if len(found) > 1:
            yield f"the {rule} differs ({' and '.join(sorted(found))})"
        elif controlled and STEERED in found:
            yield f"the {rule} steers S-acc to the threshold, and this claim needs a fixed one"


def _other_budgets(records: Sequence[Record]) -> Iterable[str]:
    """Object if the runs read unequal amounts of target text. A run on the source alone is exempt."""
    learners = [record for record in records if record["train_sentences"]]
    # A claim may compare the two directions of one run.
    if all(record == learners[0] for record in learners):
        return
    read = [record.get("target_sentences_read") or 0 for record in learners]
    if not all(read):
        yield "not every run recorded the target sentences that it read"
    elif max(read) > (1 + BUDGET_TOLERANCE) * min(read):
        yield f"the runs read from {min(read):,} to {max(read):,} target sentences"


def _margin(
    metric: str, contenders: list[Contender], folders: list[tuple[str, ...]], lenders: list[tuple[str, ...]]
) -> dict[str, Any]:
    """Measure the first contender's lead over its best rival. The result is empty if one is not scored."""
    systems = [read_system(own, each.direction) for each, own in zip(contenders, folders, strict=True)]
    if not all(system.has(metric) for system in systems):
        return {}
    directions = dict.fromkeys(each.direction for each in contenders)
    margin = compare(metric, systems, [read_system(own, to) for own in lenders for to in directions])
    rival = contenders[margin.rival]
    direction = "" if rival.direction == contenders[0].direction else f", to {rival.direction}"
    return {
        "rival": rival.label + direction,
        "ours": margin.lead,
        **({"low": margin.low, "high": margin.high} if np.isfinite(margin.low) else {}),
        "seeds": len(folders[0]),
        "rival_seeds": len(folders[margin.rival]),
        "verdict": margin.verdict,
    }


def _of_the_paper(metric: str, contenders: list[Contender], lenders: list[tuple[str, ...]]) -> dict[str, Any]:
    """Make the same comparison in the paper's table, and between its authors' released outputs."""
    printed = margins(metric, np.array([each.printed for each in contenders], dtype=float)).min()
    found = {"printed": printed, "supported_by_paper": None if np.isnan(printed) else bool(printed > 0)}
    released = [each for each in contenders if each.released]
    if contenders[0].released and len(released) > 1:
        margin = _margin(metric, released, [(str(each.released),) for each in released], lenders)
        names = {
            "ours": "released",
            "rival": "released_rival",
            "low": "released_low",
            "high": "released_high",
        }
        found |= {name: margin.get(key) for key, name in names.items()}
    return found


def _judge(metric: str, row: Comparison, lenders: list[tuple[str, ...]]) -> dict[str, Any]:
    folders = [tuple(each.folders.values()) for each in row.contenders]
    if not all(folders):
        return {"verdict": "not run"}
    recorded = [
        (each.label, [read_record(Path(folder) / "run.json", "run") for folder in own])
        for each, own in zip(row.contenders, folders, strict=True)
    ]
    margin = _margin(metric, row.contenders, folders, lenders)
    if row.stand_ins:
        reason = f"the paper's corpus is replaced ({', '.join(row.stand_ins)})"
        return margin | {"verdict": "not tested", "reason": reason}
    if not margin:
        return {"verdict": "not measured"}
    sizes = [each.paper_source_size for each in row.contenders]
    if reasons := other_source_sizes(recorded, sizes) + objections(recorded, row.controlled):
        return margin | {"verdict": "not tested", "reason": "; ".join(reasons)}
    return margin | {"reduced_scale": row.reduced, "below_threshold": ", ".join(below_threshold(recorded))}


def _values(row: Comparison, plan: ClaimPlan) -> dict[str, Any]:
    values = dict.fromkeys(COLUMNS) | row.model_dump(include={"claim", "where", "data", "metric"})
    if row.metric is None:
        return values | {"verdict": "needs people"}
    lenders = plan.seeds.get(row.target, [])
    return values | _of_the_paper(row.metric, row.contenders, lenders) | _judge(row.metric, row, lenders)


def _add_full_size(rows: list[dict[str, Any]], path: str) -> None:
    """Give each comparison the verdict that another experiment's table has on it."""
    key = itemgetter("claim", "data", "metric")
    theirs = {key(each): each["verdict"] for each in csv.DictReader(read_lines(Path(path)))}
    for row in rows:
        row["full_size"] = theirs.get(key(row))


def _cells(row: dict[str, Any]) -> list[str]:
    declared = metrics.metric(row["metric"]) if row["metric"] else None
    form = f"+.{declared.decimals if declared else 1}f"

    def shown(name: str) -> str:
        return "–" if pd.isna(row[name]) else f"{row[name]:{form}}"

    def ends(prefix: str) -> str:
        return (
            "no interval"
            if pd.isna(row[f"{prefix}low"])
            else f"{shown(prefix + 'low')} to {shown(prefix + 'high')}"
        )

    interval, seeds, released, remarks = "–", "–", "–", []
    if row["seeds"]:
        interval, seeds = ends(""), f"{row['seeds']} and {row['rival_seeds']}"
    if row["released_rival"]:
        released = f"{shown('released')} ({ends('released_')}) over {row['released_rival']}"
    if row["supported_by_paper"] is False:
        remarks.append("The paper's table does not support its text.")
    if row["below_threshold"]:
        remarks.append(f"Below threshold: {row['below_threshold']}.")
    if row["reason"]:
        remarks.append(f"{row['reason'][0].upper()}{row['reason'][1:]}.")
    return [
        *(row["claim"], row["where"], row["data"] or "–", declared.label if declared else "–"),
        *(row["rival"] or "–", shown("printed"), shown("ours"), interval, seeds),
        row["verdict"] + (", at reduced scale" if row["reduced_scale"] else ""),
        released,
        " ".join(remarks),
    ]


def _in_plain_words(rows: list[dict[str, Any]]) -> str:
    """Describe one claim, with the cases in which each of its verdicts was reached."""
    several_metrics = len({row["metric"] for row in rows}) > 1
    cases: dict[str, list[str]] = {name: [] for name in _IN_A_SENTENCE}
    for row in rows:
        details = [metrics.metric(row["metric"]).label] if several_metrics else []
        if row["full_size"]:
            details.append(f"at the papers' sizes: {row['full_size']}")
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
    rows = [_values(row, plan) for row in plan.rows]
    header, cells = list(HEADER), [_cells(row) for row in rows]
    if plan.full_size:
        _add_full_size(rows, plan.full_size)
        place = header.index("Verdict") + 1
        header.insert(place, FULL_SIZE)
        for own, row in zip(cells, rows, strict=True):
            own.insert(place, row["full_size"] or "–")
    given: list[Any] = [row["verdict"] for row in rows]
    count = ", ".join(f"{name}: {given.count(name)}" for name in sorted(set(given)))
    figures = ("printed", "low", "high", "released", "released_low", "released_high")
    return Table(
        title="The papers' claims",
        summary=[_in_plain_words(list(own)) for _, own in groupby(rows, itemgetter("claim"))],
        header=header,
        cells=[*cells],
        numeric=[name in ("Printed", "Ours", "95% interval") for name in header],
        notes=[
            f"In all, {count}.",
            *_NOTES,
            *(note for name, note in _VERDICTS.items() if name in given),
            *plan.notes,
        ],
        values=pd.DataFrame(rows).astype(
            dict.fromkeys(figures, float) | dict.fromkeys(["seeds", "rival_seeds"], "Int64")
        ),
    )
