import logging
from dataclasses import replace
from itertools import compress
from pathlib import Path

from restyle.config.run import Run
from restyle.data.corpus import Dataset
from restyle.data.plausibility import without_words
from restyle.evaluation.scores import Scorer
from restyle.files import FORMATS, read_record, write_rows
from restyle.results import SCORE_COLUMNS, SENTENCES
from restyle.runs.outputs import read_outputs, requests

log = logging.getLogger(__name__)


def score_run(folder: Path, dataset: Dataset, scorer: Scorer) -> None:
    """Write `sentences.csv`, and `scores.csv`: a row for both directions together, then one for each."""
    record = read_record(folder / "run.json", "run")
    run = Run.parse(record["run"], str(folder / "run.json"))
    sources, to = requests(dataset)
    outputs, references = read_outputs(folder, dataset), dataset.references()
    scorer = replace(scorer, prepared=dataset.record.get("prepared", {}) | record.get("prepared", {}))
    if warning := without_words(outputs, sources, folder / "outputs.tsv"):
        log.warning("%s", warning)
    judged = scorer.judge(outputs, sources, to)
    shared = {
        **record,
        **run.model_dump(),
        "run": run.name,
        "reached_threshold": record.get("selection", {}).get("reached_threshold"),
        "threshold": record.get("settings", {}).get("selection", {}).get("threshold"),
        "format_version": FORMATS["scores"],
    }
    rows = []
    for direction in ("both", *filter(to.__contains__, dataset.styles)):
        own = [direction in ("both", style) for style in to]
        written, given, styles, *wanted = (
            list(compress(each, own)) for each in (outputs, sources, to, *references)
        )
        said = {name: list(compress(values, own)) for name, values in judged.items()}
        row = {**shared, **scorer(written, given, wanted, styles, said), "direction": direction}
        rows.append([_cell(row.get(name), name) for name in SCORE_COLUMNS])
    columns = {"to": to, **scorer.by_sentence(outputs, sources, references, judged)}
    cells = ([*map(_cell, row, columns), FORMATS["scores"]] for row in zip(*columns.values(), strict=True))
    write_rows(folder / SENTENCES, [*columns, "format_version"], cells, sep=",")
    write_rows(folder / "scores.csv", SCORE_COLUMNS, rows, sep=",")


def _cell(value: object, column: str) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    return round(value, 4) if isinstance(value, float) and column != "fraction" else value
