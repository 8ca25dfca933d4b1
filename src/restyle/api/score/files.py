"""Scoring one file of outputs, as `restyle score` does."""

import csv
import io
import math
from collections.abc import Sequence
from pathlib import Path

from restyle.api.score.inputs import Lines, read_file
from restyle.api.score.request import Options, make_ready
from restyle.data.tables.table import spreadsheet
from restyle.metrics import metric
from restyle.metrics.declaration import Scored
from restyle.metrics.scorer import Scores, of_each_sentence
from restyle.storage.outputs import check_destination, user_output


def score_files(
    paths: Sequence[Path], to: str | Lines | None, encoding: str, per_sentence: Path | None, options: Options
) -> Scores:
    """`paths` has the outputs, the sources and then any references."""
    outputs, sources, *references = (read_file(path, encoding) for path in paths)
    if per_sentence:
        check_destination(
            "--per-sentence", per_sentence, [*paths, *([Path(to.name)] if isinstance(to, Lines) else [])]
        )
    [(scorer, scored)] = make_ready([outputs], sources, references, to, options)
    scores = scorer.scores(scored)
    if per_sentence:
        _write_sentences(scored, per_sentence)
    return scores


def _write_sentences(scored: Scored, path: Path) -> None:
    scores = of_each_sentence(scored)
    rows = (
        [
            number,
            spreadsheet(source),
            spreadsheet(output),
            *("" if math.isnan(value) else round(value, 4) for value in values),
        ]
        for number, (source, output, *values) in enumerate(
            zip(scored.sources, scored.outputs, *scores.values(), strict=True), 1
        )
    )
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([["line", "source", "output", *scores], *rows])
    with user_output(path) as file:
        file.write(text.getvalue().encode())


def as_text(scores: Scores) -> str:
    """A line for each metric that applies, and one for the signature."""
    lines = []
    for name, value in scores.items():
        if isinstance(value, int | float):
            lines.append(f"{name:<12} {value:.{max(2, metric(name).decimals)}f}")
        elif value is not None:
            lines.append(f"{name:<12} {value}")
    return "\n".join(lines)
