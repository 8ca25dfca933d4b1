"""Reading filled sheets, as spreadsheets save them."""

from collections.abc import Container, Iterator
from itertools import chain
from pathlib import Path

from restyle.data.tables.delimited import table_rows
from restyle.errors import RestyleError
from restyle.reporting.surveys.forms import ID, Form

# By a row's id and a question.
Answers = dict[tuple[str, str], str]


def _rows(path: Path, columns: list[str]) -> Iterator[tuple[int, list[str]]]:
    """Those cells of each row, with its line."""
    # Only ids and answers are read, and they are ASCII.
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    # Sorting a whole sheet moves the header in among the rows.
    for line, cells in chain(*table_rows(text.split("\n"), path, columns)):
        yield line, [cell.strip().lower() for cell in cells]


def read_answers(folder: Path, form: Form, known: Container[str]) -> Answers:
    """Of every sheet in the folder. An empty cell is no answer."""
    allowed = {
        spelling: answer
        for answer in form.answers
        for spelling in (answer.lower(), f"{answer}.0", f"{answer},0")
    }
    answers: Answers = {}
    origins: dict[tuple[str, str], str] = {}
    # Office programs keep locks and other hidden files beside an open sheet.
    for path in sorted(
        each for each in folder.iterdir() if not each.name.startswith((".", "~$")) and each.suffix != ".md"
    ):
        if path.suffix.lower() != ".csv":
            raise RestyleError(
                f"{path} is not a sheet that can be read. Save it as CSV, and move it out of {folder}."
            )
        for line, (name, *cells) in _rows(path, [ID, *form.questions]):
            where = f"{path}, line {line}"
            for question, cell in zip(form.questions, cells, strict=True):
                if not cell:
                    continue
                if name not in known:
                    raise RestyleError(f"{where}: the id '{name}' is not in this survey's key.")
                if cell not in allowed:
                    raise RestyleError(
                        f"{where}: {question} is '{cell}', not one of {', '.join(form.answers)}."
                    )
                if (name, question) in answers:
                    raise RestyleError(
                        f"{where} answers {origins[name, question]} again. Each rater needs their own sheet."
                    )
                answers[name, question], origins[name, question] = allowed[cell], where
    return answers
