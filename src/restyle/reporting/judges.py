"""How good the judges are."""

from pathlib import Path

import pandas as pd

from restyle.config.plans import JudgePlan, JudgeRow
from restyle.files import read_record
from restyle.reporting.render import Table

_NOTES = {
    "Fluency": "Fluency: the mean perplexity of human sentences, each under its own style's model.",
    "Content": "Content: word vectors, which have no accuracy. See their score for shuffled pairs.",
}


def _figures(row: JudgeRow) -> tuple[int, dict[str, float | None]]:
    kind = {"Content": "vectors", "Fluency": "fluency-judge"}.get(row.kind, "judge")
    record = read_record(Path(row.folder) / f"{kind}.json", kind)
    figures = {
        "larger_class": record.get("larger_class"),
        "dev": None,
        "test": None,
        "test_paper": row.printed,
    }
    figures |= record.get("accuracy", {})
    figures |= {split: values["perplexity"] for split, values in record.get("perplexity", {}).items()}
    return record["train_sentences"], figures


def judge_table(plan: JudgePlan) -> Table:
    cells, values = [], []
    for row in plan.rows:
        sentences, figures = _figures(row)
        values.append({"judge": Path(row.folder).name, "train_sentences": sentences, **figures})
        shown = ["–" if figure is None else f"{figure:.1f}" for figure in figures.values()]
        cells.append([row.kind, row.label, f"{sentences:,}", *shown])
    notes = [note for kind, note in _NOTES.items() if any(row.kind == kind for row in plan.rows)]
    return Table(
        title="Accuracy of the judges",
        header=["Judge", "Data", "Sentences", "Larger class", "Dev", "Test", "Test, in the paper"],
        cells=cells,
        numeric=[False] * 2 + [True] * 5,
        notes=["The paper's figures are from Table 8 of Li et al. 2019.", *notes, *plan.notes],
        values=pd.DataFrame(values),
    )
