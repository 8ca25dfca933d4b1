"""The test sentences and each system's outputs, in the form that the page's script reads."""

import math
from pathlib import Path
from typing import Any

from restyle.data.corpus import Dataset
from restyle.experiment.run import COPY, Run
from restyle.metrics import metric
from restyle.metrics.declaration import Scored
from restyle.planning.plans import ReportPlan
from restyle.reporting.collect import read_sentences
from restyle.reporting.samples import drawn_order
from restyle.storage.edits import changes
from restyle.storage.files import read_rows
from restyle.storage.results import OUTPUT_COLUMNS

# Of each target. More would make the page of a large experiment too heavy to open.
MAX_SENTENCES = 1000


class Sentences:
    def __init__(self, report: ReportPlan, target: str) -> None:
        self._report = report
        rows = self._rows(Run(method=COPY, target=target))
        self._lines = sorted(drawn_order(len(rows))[:MAX_SENTENCES])
        self._sources, self._to = ([rows[line][column] for line in self._lines] for column in (0, 1))
        sets = Dataset(Path(report.plan.data[target])).references() if target in report.plan.data else []
        self._references = [[each[line] for line in self._lines] for each in sets]

    def _rows(self, run: Run) -> list[list[str]]:
        return read_rows(Path(self._report.folders[run.name]) / "outputs.tsv", OUTPUT_COLUMNS)

    def inputs(self) -> dict[str, Any]:
        return {"sources": self._sources, "to": self._to, "human": next(iter(self._references), None)}

    def outputs(self, run: Run) -> dict[str, Any]:
        rows, columns = self._rows(run), read_sentences(self._report.folders[run.name])
        outputs = [rows[line][2] for line in self._lines]
        scored, found, computed_one = Scored(outputs, self._sources, self._references), {}, False
        for name in self._report.shown:
            declared = metric(name)
            if name in columns and not set(columns[name]) <= {0, 1, 100}:
                values = columns[name][self._lines].tolist()
            elif declared.alone and set(declared.needs) <= ({"references"} if self._references else set()):
                # Such a score has to be computed here, which is slow, so only the first is.
                if computed_one:
                    continue
                values, computed_one = declared.alone(scored), True
            else:
                continue
            found[name] = [
                None
                if math.isnan(value)
                else round(value, declared.decimals if declared.decimals > 1 else None)
                for value in values
            ]
        return {
            "changes": [changes(*pair) for pair in zip(self._sources, outputs, strict=True)],
            "passed": [int(value > 0) for value in columns["s_acc"][self._lines]],
            "scores": found,
        }
