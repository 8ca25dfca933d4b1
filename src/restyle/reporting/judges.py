"""How good the judges are."""

from pathlib import Path
from typing import Any

import pandas as pd

from restyle.metrics.judges.suitability import lopsided
from restyle.planning.plans import JudgePlan, JudgeRow
from restyle.reporting.render import Table
from restyle.storage.files import read_record

_NOTES = {
    "Fluency": "Fluency: the mean perplexity of human sentences, each under its own style's model.",
    "Content": "Content: word vectors, which have no accuracy. See their score for shuffled pairs.",
}


def _record(row: JudgeRow) -> dict[str, Any]:
    kind = {"Content": "vectors", "Fluency": "fluency-judge"}.get(row.kind, "judge")
    return read_record(Path(row.folder) / f"{kind}.json", kind)


def _figures(row: JudgeRow, record: dict[str, Any]) -> dict[str, float | None]:
    figures = {
        "larger_class": record.get("larger_class"),
        "dev": None,
        "test": None,
        "test_paper": row.printed,
    }
    figures |= record.get("accuracy", {})
    return figures | {split: values["perplexity"] for split, values in record.get("perplexity", {}).items()}


def judge_table(plan: JudgePlan) -> Table:
    cells, values, warnings = [], [], []
    for row in plan.rows:
        record = _record(row)
        sentences, figures = record["train_sentences"], _figures(row, record)
        by_label = record.get("accuracy_by_label", {}).get("test", {})
        value = {"judge": Path(row.folder).name, "train_sentences": sentences, **figures}
        for place, (label, accuracy) in enumerate(by_label.items(), 1):
            value |= {f"label_{place}": label, f"test_{place}": accuracy}
        values.append(value)
        shown = ["–" if figure is None else f"{figure:.1f}" for figure in figures.values()]
        each = ", ".join(f"{label} {accuracy:.1f}" for label, accuracy in by_label.items())
        cells.append([row.kind, row.label, f"{sentences:,}", *shown, each or "–"])
        if warning := lopsided(by_label):
            warnings.append(f"Warning: the {row.kind.lower()} judge of {row.label} {warning}")
    notes = [note for kind, note in _NOTES.items() if any(row.kind == kind for row in plan.rows)]
    return Table(
        title="Accuracy of the judges",
        header=[
            *("Judge", "Data", "Sentences", "Larger class", "Dev", "Test"),
            *("Test, in the paper", "Test, by label"),
        ],
        cells=cells,
        numeric=[False] * 2 + [True] * 5 + [False],
        notes=[*warnings, "The paper's figures are from Table 8 of Li et al. 2019.", *notes, *plan.notes],
        values=pd.DataFrame(values),
    )
