"""Rendering a table as Markdown, CSV, LaTeX or plain text, and as JSON for the report."""

import json
import re
import unicodedata
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import pandas as pd
from tabulate import tabulate

from restyle.storage.files import write_text

_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta kappa lambda mu nu xi pi rho sigma tau phi chi psi omega"
)
_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "±": r"$\pm$",
    "–": "--",
    "−": "$-$",
    "Δ": r"$\Delta$",
    "\n": " ",
    # pdflatex stops at a Greek letter, and settings are often named by one.
    **{
        unicodedata.lookup(f"GREEK SMALL LETTER {name.replace('mbda', 'mda')}"): f"$\\{name}$"
        for name in _GREEK.split()
    },
}


def latex(text: str) -> str:
    return text.translate(str.maketrans(_LATEX))


def markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|$~]|&(?=#?\w+;)", r"\\\g<0>", " ".join(text.split()))


@dataclass(frozen=True)
class Marked:
    """A cell of words, of which those at the indices `bold` are set in bold."""

    words: list[str]
    bold: list[int]


@dataclass(frozen=True)
class Cited:
    text: str
    citations: dict[str, str]
    """Each citation in words, by its key for LaTeX."""


Cell = str | Marked | Cited


def _cell(cell: Cell, escape: Callable[[str], str], bold: str) -> str:
    if isinstance(cell, str):
        return escape(cell)
    if isinstance(cell, Cited):
        if escape is latex:
            return rf"{latex(cell.text)}~\cite{{{','.join(cell.citations)}}}"
        return escape(f"{cell.text} ({'; '.join(cell.citations.values())})")
    runs = groupby(enumerate(cell.words), lambda each: each[0] in cell.bold)
    return " ".join(
        (bold if marked else "%s") % escape(" ".join(word for _, word in run)) for marked, run in runs
    )


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    cells: Sequence[Sequence[Cell]]
    numeric: list[bool]
    """Which columns are set flush right."""
    notes: list[str]
    values: pd.DataFrame
    """The CSV form, with numbers as numbers."""
    label: str = ""
    """The name by which LaTeX's `\\ref` finds the table."""
    summary: Sequence[str] = ()
    """What the table shows, in lines that stand above it."""
    best: Collection[tuple[int, int]] = ()
    """The row and the column of each best value, which LaTeX and the report set in bold."""

    def as_markdown(self) -> str:
        header, *cells = (
            [_cell(cell, markdown, "**%s**") for cell in row] for row in (self.header, *self.cells)
        )
        align = ["right" if numeric else "left" for numeric in self.numeric]
        body = tabulate(cells, header, tablefmt="pipe", colalign=align, disable_numparse=True)
        notes = "".join(f"- {markdown(note)}\n" for note in self.notes)
        summary = "".join(f"- {markdown(line)}\n" for line in self.summary)
        return "\n".join(filter(None, [f"### {markdown(self.title)}\n", summary, f"{body}\n"])) + f"\n{notes}"

    def _plain_cells(self) -> list[list[str]]:
        return [[_cell(cell, str, "%s") for cell in row] for row in self.cells]

    def as_text(self) -> str:
        """Render the table for a terminal, where nothing is bold."""
        align = ["right" if numeric else "left" for numeric in self.numeric]
        body = tabulate(self._plain_cells(), self.header, colalign=align, disable_numparse=True)
        return "\n".join([self.title, *self.summary, "", body, "", *self.notes]) + "\n"

    def as_latex(self) -> str:
        rows: list[list[Cell]] = [list(row) for row in (self.header, *self.cells)]
        for row, column in self.best:
            rows[row + 1][column] = Marked(str(self.cells[row][column]).split(), [0])
        header, *cells = (
            " & ".join(_cell(cell, latex, r"\textbf{%s}") for cell in row) + r" \\" for row in rows
        )
        notes = rf"\par\smallskip\raggedright\footnotesize {latex(' '.join(self.notes))}"
        align = "".join("r" if numeric else "l" for numeric in self.numeric)
        lines = [
            r"% Needs the packages booktabs and adjustbox.",
            *(rf"\par\noindent {latex(line)}" for line in self.summary),
            r"\begin{table}",
            r"\centering",
            rf"\caption{{{latex(self.title)}}}",
            *([rf"\label{{{self.label}}}"] if self.label else []),
            r"\begin{adjustbox}{max width=\linewidth, max totalheight=0.8\textheight}",
            rf"\begin{{tabular}}{{{align}}}",
            *(r"\toprule", header, r"\midrule", *cells, r"\bottomrule"),
            r"\end{tabular}",
            r"\end{adjustbox}",
            *([notes] if self.notes else []),
            r"\end{table}",
        ]
        return "\n".join(lines) + "\n"

    def as_json(self) -> str:
        """Render all that the table shows as JSON of plain strings."""
        shown = {
            "title": self.title,
            "summary": list(self.summary),
            "header": self.header,
            "numeric": self.numeric,
            "rows": self._plain_cells(),
            "notes": self.notes,
            "best": sorted(self.best),
        }
        return json.dumps(shown, ensure_ascii=False)

    def write(self, stem: Path) -> None:
        write_text(Path(f"{stem}.json"), self.as_json())
        write_text(Path(f"{stem}.md"), self.as_markdown())
        write_text(Path(f"{stem}.tex"), self.as_latex())
        write_text(Path(f"{stem}.csv"), self.values.round(4).to_csv(index=False, lineterminator="\n"))
