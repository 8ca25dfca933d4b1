"""Scoring one run's outputs in the workflow."""

import logging
import pkgutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from restyle.data.corpus import Dataset
from restyle.experiment.run import Run
from restyle.methods import all_shared_jobs
from restyle.metrics import judge_openers
from restyle.metrics.scorer import KINDS, Scorer, by_sentence, load_judges, score_columns
from restyle.metrics.suitability import without_words
from restyle.stages.outputs import Sets, read_outputs, references_for, requests
from restyle.storage.files import FORMATS, SENTENCES, read_record, write_rows

log = logging.getLogger(__name__)


def open_judges(folders: Mapping[str, Path | None], threads: int | None = None) -> dict[str, Any]:
    """Open the judges. Those that a metric brings, or borrows from a method, go by their own names."""
    import torch

    if threads:
        torch.set_num_threads(threads)
    judges = load_judges({kind: folder for kind, folder in folders.items() if kind in KINDS})
    openers = {name: job.opener for name, job in all_shared_jobs().items()} | judge_openers()
    for name, folder in folders.items():
        if folder and name not in KINDS:
            judges[name] = pkgutil.resolve_name(openers[name])(folder)
    return judges


def score_run(folder: Path, dataset: Dataset, judges: Mapping[str, Any], all_references: Sets = ()) -> None:
    """Write `sentences.csv`, and `scores.csv`: a row for both directions together, then one for each."""
    record = read_record(folder / "run.json", "run")
    run = Run.parse(record["run"], str(folder / "run.json"))
    sources, to = requests(dataset)
    outputs = read_outputs(folder, dataset)
    if warning := without_words(outputs, sources, folder / "outputs.tsv"):
        log.warning("%s", warning)
    is_reference = record.get("is_reference", False)
    prepared = {} if is_reference else dataset.record.get("prepared", {})
    scorer = Scorer(judges, prepared=prepared | record.get("prepared", {}))
    references, all_references = references_for(dataset, all_references, is_reference)
    scored = scorer.read(outputs, sources, references, to, all_references)
    # This comes first, so that each direction finds what the judges said of all sentences.
    columns = {"to": to, **by_sentence(scored), "format_version": [FORMATS["scores"]] * len(to)}
    reached = record.get("selection", {}).get("reached_threshold")
    about_the_run = {
        **record,
        **run.model_dump(),
        "run": run.name,
        "reached_threshold": reached,
        "threshold": None if reached is None else record["settings"].get("selection", {}).get("threshold"),
        "format_version": FORMATS["scores"],
    }
    directions = {"both": scored}
    for style in dataset.styles:
        if style in to:
            directions[style] = scored.part([wanted == style for wanted in to])
    rows = []
    for direction, part in directions.items():
        row = {**about_the_run, **scorer.scores(part), "direction": direction}
        rows.append([_cell(row.get(name), name) for name in score_columns()])
    cells = (list(map(_cell, row, columns)) for row in zip(*columns.values(), strict=True))
    write_rows(folder / SENTENCES, list(columns), cells, sep=",")
    write_rows(folder / "scores.csv", score_columns(), rows, sep=",")


def _cell(value: object, column: str) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    return round(value, 4) if isinstance(value, float) and column != "fraction" else value
