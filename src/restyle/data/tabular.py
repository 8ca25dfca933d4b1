"""Named columns of CSV, TSV and JSON Lines, as spreadsheets and scripts save them."""

import csv
import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from restyle.errors import RestyleError

SEPARATORS = ",;\t"

# The line on which a row starts, and its cells in the wanted columns.
Row = tuple[int, list[str]]


def _key(name: str) -> str:
    return name.strip().casefold()


def _header(lines: Sequence[str], path: Path, columns: Sequence[str]) -> tuple[int, str, list[str]]:
    """Its place, its separator and its names. A title may stand above it."""
    wanted = [_key(name) for name in columns]
    for place, line in enumerate(lines):
        for separator in SEPARATORS if wanted[0] in line.casefold() else "":
            names = [_key(cell) for cell in next(_parse([line], path, separator, place))[1]]
            if set(wanted) <= set(names):
                if twice := [name for name in wanted if names.count(name) > 1]:
                    raise RestyleError(f"{path}, line {place + 1}: two columns are called {twice[0]}.")
                return place, separator, names
    first = next((f" It begins with: {line[:80]}" for line in lines if line.strip()), " It is empty.")
    raise RestyleError(f"{path}, line 1: no header has the columns {', '.join(columns)}.{first}")


def _parse(
    lines: Sequence[str], path: Path, separator: str, before: int, strict: bool = False
) -> Iterator[Row]:
    reader = csv.reader((f"{line}\n" for line in lines), delimiter=separator, strict=strict)
    start = before + 1
    try:
        for cells in reader:
            yield start, cells
            start = before + reader.line_num + 1
    except csv.Error as error:
        raise RestyleError(
            f"{path}, line {start}: {error}. A cell with a quote must be in quotes, with its own doubled."
        ) from error


def _body(lines: Sequence[str], path: Path, separator: str, before: int) -> list[Row]:
    """Scripts write TSV without quoting, and there a quote that opens a sentence would swallow rows."""
    if separator != "\t":
        return list(_parse(lines, path, separator, before, strict=True))
    with suppress(RestyleError):
        quoted = list(_parse(lines, path, separator, before, strict=True))
        if not any("\t" in cell and "\n" in cell for _, cells in quoted for cell in cells):
            return quoted
    return [(number, line.split("\t")) for number, line in enumerate(lines, before + 1)]


def table_rows(lines: Sequence[str], path: Path, columns: Sequence[str]) -> tuple[list[Row], list[Row]]:
    """Those above the header, and those below. Blank rows are left out."""
    place, separator, names = _header(lines, path, columns)
    above = [row for row in _parse(lines[:place], path, separator, 0) if len(row[1]) > 1]
    below = _body(lines[place + 1 :], path, separator, place + 1)
    for number, cells in below:
        if "".join(cells[len(names) :]).strip():
            raise RestyleError(
                f"{path}, line {number}: {len(cells)} cells under a header of {len(names)}. "
                f"Put quotes around a cell that holds {separator!r}."
            )
    places = [names.index(_key(name)) for name in columns]

    def chosen(rows: list[Row]) -> list[Row]:
        filled = (row for row in rows if "".join(row[1]).strip() and list(map(_key, row[1])) != names)
        return [(number, [cells[at] if at < len(cells) else "" for at in places]) for number, cells in filled]

    return chosen(above), chosen(below)


def json_rows(lines: Sequence[str], path: Path, columns: Sequence[str]) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            fields = {_key(name): value for name, value in json.loads(line).items()}
        except (ValueError, AttributeError, RecursionError) as error:
            raise RestyleError(f"{path}, line {number}: expected one JSON object on each line.") from error
        for name in columns:
            if isinstance(fields.get(_key(name), []), list | dict):
                raise RestyleError(f"{path}, line {number}: expected a text or a number under '{name}'.")
        values = (fields[_key(name)] for name in columns)
        # An escape can stand for half a character, which no file can hold.
        yield number, ["" if each is None else str(each).encode(errors="replace").decode() for each in values]
