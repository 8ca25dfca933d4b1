"""Named fields of JSON Lines, and of a JSON array of objects."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from restyle.data.tabular import Row, column_key
from restyle.errors import RestyleError


def is_array(lines: Sequence[str]) -> bool:
    return next((line.lstrip() for line in lines if line.strip()), "").startswith("[")


def line_rows(lines: Sequence[str], path: Path, columns: Sequence[str]) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            item = json.loads(line)
        except (ValueError, RecursionError):
            item = None
        if not isinstance(item, dict):
            raise RestyleError(
                f"{path}, line {number}: expected one JSON object on each line, "
                "or one array of objects in a file whose name ends in .json."
            )
        if item:
            yield number, _cells(item, columns, f"{path}, line {number}")


def array_rows(lines: Sequence[str], path: Path, columns: Sequence[str]) -> Iterator[Row]:
    """A row's number is its place in the array."""
    try:
        items = json.loads("\n".join(lines))
    except json.JSONDecodeError as error:
        raise RestyleError(f"{path}, line {error.lineno}: damaged JSON ({error.msg}).") from error
    except (ValueError, RecursionError) as error:
        raise RestyleError(f"{path} is not an array of objects with texts and labels.") from error
    for number, item in enumerate(items, 1):
        if not isinstance(item, dict | None):
            raise RestyleError(f"{path}, item {number}: expected an object with {', '.join(columns)}.")
        if item:
            yield number, _cells(item, columns, f"{path}, item {number}")


def _cells(item: dict[str, object], columns: Sequence[str], where: str) -> list[str]:
    fields = {column_key(name): value for name, value in item.items()}
    cells = []
    for name in columns:
        value = fields.get(column_key(name), [])
        if isinstance(value, list | dict):
            raise RestyleError(f"{where}: expected a text or a number under '{name}'.")
        # Python writes a missing value as NaN, which differs from itself.
        missing = value is None or value != value
        # An escape can stand for half a character, which no file can hold.
        cells.append("" if missing else str(value).encode(errors="replace").decode())
    return cells
