from pathlib import Path

from restyle.config.run import Run
from restyle.data.corpus import Dataset
from restyle.evaluation.scores import Scorer
from restyle.files import FORMATS, read_record, write_rows
from restyle.results import SCORE_COLUMNS
from restyle.runs.outputs import read_outputs, requests


def score_run(folder: Path, dataset: Dataset, scorer: Scorer) -> None:
    """Write the run's `scores.csv`: a row for both directions together, then one for each."""
    record = read_record(folder / "run.json", "run")
    run = Run.parse(record["run"], str(folder / "run.json"))
    sources, to = requests(dataset)
    columns = [read_outputs(folder, dataset), sources, to, *dataset.references()]
    shared = {
        **record,
        **run.model_dump(),
        "run": run.name,
        "reached_threshold": record.get("selection", {}).get("reached_threshold"),
        "format_version": FORMATS["scores"],
    }
    rows = []
    for direction in ("both", *dataset.styles):
        outputs, inputs, styles, *references = (
            [cell for cell, style in zip(column, to, strict=True) if direction in ("both", style)]
            for column in columns
        )
        row = {**shared, **scorer(outputs, inputs, references, styles), "direction": direction}
        rows.append([_cell(row.get(name), name) for name in SCORE_COLUMNS])
    write_rows(folder / "scores.csv", SCORE_COLUMNS, rows, sep=",")


def _cell(value: object, column: str) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    return round(value, 4) if isinstance(value, float) and column != "fraction" else value
