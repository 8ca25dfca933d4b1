"""Every study's table and figures from the committed scores."""

import logging
from pathlib import Path

import pandas as pd

from restyle.experiment.study import figure_name
from restyle.metrics import metric
from restyle.planning.plans import StoredPlan, StoredStudy
from restyle.reporting.collect import read_scores, read_system
from restyle.reporting.figures import write_figure
from restyle.reporting.tables import departure_table, study_table

log = logging.getLogger(__name__)


def write_stored_tables(stored: StoredPlan, destination: Path) -> None:
    every = read_scores([Path(stored.reference, "scores.csv")])
    for study in stored.studies:
        plan, scores = study.plan, every[every["run"].isin(study.runs)]
        folders = [Path(stored.reference, "runs", name) for name in dict.fromkeys(scores["run"])]
        if lacking := _lacking(study, scores, folders):
            advice = (
                f"The committed scores lack {lacking}. To compute what is missing, ask for the target "
                f"{plan.name} in place of stored_tables, with `--config take_over=true train=false`."
            )
            log.warning("%s: %s", plan.name, advice)
            plan = plan.model_copy(update={"notes": [*plan.notes, advice]})
        study_table(plan, scores, folders).write(destination / "tables" / plan.name)
        if study.has_departures:
            departure_table(plan).write(destination / "tables" / f"{plan.name}_departures")
        for kind in study.figures:
            write_figure(kind, plan, scores, folders, destination / "figures" / figure_name(plan.name, kind))


def _lacking(study: StoredStudy, scores: pd.DataFrame, folders: list[Path]) -> str:
    """Name the metrics that apply to some row and are not stored for it, or not for each of its sentences."""
    rows = scores[scores["direction"] == "both"].to_dict("records")
    compared = study.plan.metrics if any(row.baseline for row in study.plan.rows) else []
    whole, by_sentence = [], []
    for row, folder in zip(rows, folders, strict=True):
        for name in study.runs[row["run"]]:
            has_intervals = name in compared and (metric(name).of_sentences or metric(name).made_of)
            if not row[name]:
                whole.append(name)
            elif has_intervals and not read_system((str(folder),), "both").has(name):
                by_sentence.append(name)
    named = {"{}": whole, "what the intervals of {} need": by_sentence}
    return ", and ".join(form.format(", ".join(dict.fromkeys(each))) for form, each in named.items() if each)
