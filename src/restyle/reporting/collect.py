"""Reading score files, and summarising them over seeds."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import pandas as pd

from restyle.errors import RestyleError
from restyle.experiment.run import COPY, Run
from restyle.metrics.intervals import Columns, System
from restyle.metrics.scorer import FIRST, score_columns
from restyle.planning.plans import Plan, Row
from restyle.storage.files import FORMATS, KEPT_SENTENCES, SENTENCES, write_text

KEYS = ("method", "variant", "source", "target", "fraction")


def read_scores(paths: Sequence[Path]) -> pd.DataFrame:
    """Join score files. Every cell is read as text, so that a commit such as 123e4567 stays as it is."""
    frames = []
    for path in paths:
        frame = pd.read_csv(path, dtype=str, keep_default_na=False)
        if set(FIRST) - set(frame.columns) or set(frame["format_version"]) != {str(FORMATS["scores"])}:
            raise RestyleError(
                f"{path} is not a score file of format {FORMATS['scores']}. Delete it and run again."
            )
        frames.append(frame)
    # A file lacks the columns of the metrics that came after it, and may have those of one that has gone.
    every_column = pd.DataFrame(columns=score_columns(), dtype=str)
    return pd.concat([every_column, *frames], ignore_index=True).fillna("")


def scores_of(folders: Sequence[Path]) -> pd.DataFrame:
    return read_scores([folder / "scores.csv" for folder in folders])


@cache
def read_sentences(folder: str, direction: str = "both") -> Columns:
    """Read a run's values for each test sentence of a direction. A committed run may have none."""
    path = Path(folder, SENTENCES)
    if not path.is_file() and not (path := Path(folder, KEPT_SENTENCES)).is_file():
        return {}
    frame = pd.read_csv(path, dtype={"to": str}, keep_default_na=False)
    frame = frame if direction == "both" else frame[frame["to"] == direction]
    return {name: frame[name].to_numpy(float) for name in frame.columns.drop("to")}


@cache
def read_system(folders: tuple[str, ...], direction: str) -> System:
    """Read the seeds of one system. The same folders give the same object, by which `compare` knows it."""
    return System(direction, [read_sentences(folder, direction) for folder in folders])


def collect(paths: Sequence[Path], destination: Path) -> None:
    write_text(destination, read_scores(paths).to_csv(index=False, lineterminator="\n"))


def summarise(plan: Plan, scores: pd.DataFrame) -> pd.DataFrame:
    """Average each planned system over its seeds, in the table's order. A missing run has no scores."""
    groups: dict[tuple[object, ...], list[int]] = {}
    for index, planned in enumerate(plan.rows):
        groups.setdefault((*(getattr(planned.run, key) for key in KEYS), planned.direction), []).append(index)
    rows = []
    for key, indices in groups.items():
        first, names = plan.rows[indices[0]], [plan.rows[index].run.name for index in indices]
        found = scores[scores["run"].isin(names) & (scores["direction"] == first.direction)]
        row = dict(zip(KEYS, key[:-1], strict=True)) | {
            "train_sentences": pd.to_numeric(found["train_sentences"]).max(),
            "runs": len(found),
            "runs_planned": len(indices),
            "taken_over": int((found["provenance"] == "taken-over").sum()),
            "below_threshold": int((found["reached_threshold"] == "false").sum()),
        }
        for metric in dict.fromkeys([*plan.metrics, *plan.curves]):
            values = pd.to_numeric(found[metric])
            row |= {
                metric: values.mean(),
                f"{metric}_sd": values.std(),
                f"{metric}_paper": first.printed.get(metric),
            }
        row["direction"] = first.direction
        row["target_sentences_read"] = pd.to_numeric(found["target_sentences_read"]).mean(skipna=False)
        row["threshold"] = pd.to_numeric(found["threshold"]).min()
        row["width"], row["width_paper"] = first.widths or (None, None)
        rows.append(row)
    summary = pd.DataFrame(rows).round({"target_sentences_read": 0})
    counts = ("train_sentences", "target_sentences_read", "width", "width_paper")
    summary = summary.astype({"fraction": float} | dict.fromkeys(counts, "Int64"))
    targets = list(dict.fromkeys(summary["target"]))
    order = summary.assign(
        target=summary["target"].map(targets.index),
        fraction=-summary["fraction"].fillna(2),
        direction=[
            plan.styles[target][0] != to for target, to in summary[["target", "direction"]].to_numpy()
        ],
    )
    places = order.sort_values(["target", "direction", "fraction"], kind="stable").index
    return summary.loc[places].reset_index(drop=True)


def summarise_systems(plan: Plan, scores: pd.DataFrame) -> pd.DataFrame:
    """Summarise the scores for a figure: both directions together, and without the copy of the input."""
    summary = summarise(plan.model_copy(update={"rows": [Row(run=run) for run in plan.runs()]}), scores)
    return summary[summary["method"] != COPY]


def has_several_sources(plan: Plan) -> bool:
    pairs = {(row.run.source, row.run.target) for row in plan.rows if row.run.source}
    return len(pairs) > len({target for _, target in pairs})


def system_label(plan: Plan, method: str, variant: str, source: str) -> str:
    source_label = plan.data_labels[source] if source and has_several_sources(plan) else ""
    details = ", ".join(filter(None, [variant, source_label]))
    return plan.labels[method] + (f" ({details})" if details else "")


def run_label(plan: Plan, run: Run) -> str:
    return system_label(plan, run.method, run.variant, run.source)
