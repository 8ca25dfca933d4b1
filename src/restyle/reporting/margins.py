"""The margins of a study's rows over their baselines."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from restyle.experiment.run import Run
from restyle.metrics import metric
from restyle.metrics.intervals import System, compare
from restyle.planning.plans import Plan
from restyle.reporting.collect import KEYS, read_system, run_label

# It begins the heading of a column of margins.
MARGIN = "Δ "
NOTE = (
    "Δ: the row's score less that of its baseline, {baselines}. In brackets: the 95% interval, which covers "
    "the test sentences and the seeds, and is not corrected for the number of rows. * marks an interval "
    "without 0. There is no interval if no row on that target has several seeds, or without scores for "
    "each sentence."
)


def note_on_margins(plan: Plan) -> str:
    labels = dict.fromkeys(run_label(plan, row.baseline) for row in plan.rows if row.baseline)
    return NOTE.format(baselines=" or ".join(labels)) if labels else ""


def with_margins(plan: Plan, summary: pd.DataFrame, folders: Sequence[Path]) -> pd.DataFrame:
    """Add to a summary each row's `baseline`, and each metric's margin with the ends of its interval."""
    baselines = {row.run.without_seed(): row.baseline for row in plan.rows}
    if not any(baselines.values()):
        return summary
    systems = _systems(plan, folders)
    keys = summary[list(KEYS)].astype(object)
    runs = [Run.model_validate(row) for row in keys.where(keys.notna(), None).to_dict("records")]
    means = dict(zip(zip(runs, summary["direction"], strict=True), summary.to_dict("records"), strict=True))
    rows = []
    for (run, to), own in means.items():
        row: dict[str, object] = {"baseline": None}
        if baseline := baselines[run]:
            row["baseline"] = baseline.name
            on_target = {key: each for key, each in systems[to].items() if key.target == run.target}
            for name in plan.metrics:
                row[f"{name}_margin"] = own[name] - means[baseline, to][name]
                row[f"{name}_low"], row[f"{name}_high"] = _interval(name, run, baseline, on_target)
        rows.append(row)
    return summary.join(pd.DataFrame(rows))


def _systems(plan: Plan, folders: Sequence[Path]) -> dict[str, dict[Run, System]]:
    """Read the seeds of each system that has been run, by direction."""
    by_name, seeds = {folder.name: str(folder) for folder in folders}, defaultdict(list)
    for row in (row for row in plan.rows if row.run.name in by_name):
        seeds[row.direction, row.run.without_seed()].append(by_name[row.run.name])
    systems: dict[str, dict[Run, System]] = defaultdict(dict)
    for (direction, system), own in seeds.items():
        systems[direction][system] = read_system(tuple(own), direction)
    return systems


def _interval(name: str, run: Run, baseline: Run, systems: Mapping[Run, System]) -> tuple[float, float]:
    if not all(each in systems and systems[each].has(name) for each in (run, baseline)):
        return math.nan, math.nan
    margin = compare(name, [systems[run], systems[baseline]], list(systems.values()))
    if math.isinf(margin.low):
        return math.nan, math.nan
    # `compare` gives a lead, which has the other sign where lower is better.
    return (-margin.high, -margin.low) if metric(name).better == "lower" else (margin.low, margin.high)
