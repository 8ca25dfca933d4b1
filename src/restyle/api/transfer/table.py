"""Rewriting one column of a table into a new one."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

from restyle.api.lines import in_portions
from restyle.api.model import Request, explained
from restyle.data.tables.converting import write_as
from restyle.data.tables.formats import TABLE_SUFFIXES, is_table, open_table
from restyle.data.tables.table import Extended, Role, WholeTable, cell_text, column_key, is_like_formula
from restyle.errors import RestyleError
from restyle.methods.text import TextMethod
from restyle.storage.decoding import MAX_CHARACTERS, SHEET_SUFFIXES, format_of


def rewrite_table(
    method: TextMethod[Any],
    path: Path | None,
    encoding: str,
    column: str,
    request: Request,
    out: BinaryIO,
    destination: Path | None,
) -> None:
    """`out` gets the format that the `destination`'s name asks for, and CSV if there is none."""
    if destination and not is_table(destination):
        raise RestyleError(
            f"--out: the name of {destination} must end in one of {', '.join(TABLE_SUFFIXES)}."
        )
    if destination and format_of(destination) in SHEET_SUFFIXES and destination.suffix.lower() == ".gz":
        raise RestyleError(f"--out: {destination} is compressed already, so leave out the .gz.")
    name, shown = request.to.strip(), path or "standard input"
    with _as_a_file(path) as file:
        table = open_table(file, column, encoding, shown)
        if column_key(name) in map(column_key, table.header):
            raise RestyleError(
                f"{shown} has a column {name} already, and the new one would be called so. Rename it."
            )
        rows = _extended(table, method, request, shown)
        suffix = format_of(destination) if destination else ".csv"
        if destination and suffix == format_of(file):
            table.write(rows, name, out)
        else:
            write_as(suffix, table, rows, name, out)


@contextmanager
def _as_a_file(path: Path | None) -> Iterator[Path]:
    """A table is read several times, which a pipe cannot be."""
    if path and path.is_file():
        yield path
        return
    with TemporaryDirectory() as folder, path.open("rb") if path else nullcontext(sys.stdin.buffer) as pipe:
        copy = Path(folder, path.name if path else "input.csv")
        with copy.open("wb") as file:
            shutil.copyfileobj(pipe, file)
        yield copy


def _extended(table: WholeTable, method: TextMethod[Any], request: Request, name: object) -> Extended:
    for portion in in_portions(table.rows(), lambda row: sum(len(str(value)) for value in row.values)):
        texts = [cell_text(row.wanted) if row.role == Role.DATA else "" for row in portion]
        for row, text in zip(portion, texts, strict=True):
            if len(text) > MAX_CHARACTERS:
                raise RestyleError(
                    f"{name}, {table.unit} {row.number}: over the limit of {MAX_CHARACTERS:,} characters. "
                    "Split the text."
                )
        for row, found in zip(portion, explained(method, texts, request), strict=True):
            if row.role == Role.HEADER:
                yield row, request.to.strip()
            elif row.role == Role.OTHER or row.wanted is None:
                yield row, None
            else:
                # An edit must not make of a text what a spreadsheet would run.
                makes_formula = is_like_formula(found.output) and not is_like_formula(found.source)
                yield row, found.source if makes_formula else found.output
