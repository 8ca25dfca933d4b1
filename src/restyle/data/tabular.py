"""Named columns of CSV and TSV, as spreadsheets and scripts save them."""

import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from restyle.errors import RestyleError

SEPARATORS = ",;\t|"

# The line on which a row starts, and its cells in the wanted columns.
Row = tuple[int, list[str]]


def column_key(name: str) -> str:
    return name.strip().casefold()


def places_of(columns: Sequence[str], header: Sequence[str], where: str) -> list[int]:
    """Where the wanted columns stand in a header. It is empty if the header lacks any of them."""
    wanted, names = [column_key(name) for name in columns], [column_key(name) for name in header]
    if not set(wanted) <= set(names):
        return []
    if twice := [name for name in wanted if names.count(name) > 1]:
        raise RestyleError(f"{where}: two columns are called {twice[0]}.")
    return [names.index(name) for name in wanted]


def _header(lines: Sequence[str], path: Path, columns: Sequence[str]) -> tuple[int, str, list[str]]:
    """Its place, its separator and its names. A title may stand above it."""
    for place, line in enumerate(lines):
        for separator in SEPARATORS if column_key(columns[0]) in line.casefold() else "":
            names = [column_key(cell) for cell in next(_parse([line], path, separator, place))[1]]
            if places_of(columns, names, f"{path}, line {place + 1}"):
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


def _refuse_merged_rows(rows: list[Row], path: Path, separator: str, width: int, label: int) -> None:
    """Two stray quotes make one valid cell of all between them. Its lines then still look like rows.

    They do if two have a label of the table in the label's place, or if there are several and each has
    just the header's number of separators, without the space that prose puts after a comma.
    """
    labels = {column_key(cells[label]) for _, cells in rows if label < len(cells)} - {""}
    bare_separator = re.compile(rf"{re.escape(separator)}(?=\S)")

    def has_label(line: str) -> bool:
        # The text may hold separators of its own, so the label is looked for from both ends.
        cells = line.split(separator)
        return len(cells) >= width and any(column_key(cells[at]) in labels for at in (label, label - width))

    for number, cells in rows:
        lines = separator.join(cells).split("\n")
        if len(lines) == 1:
            continue
        labelled = sum(map(has_label, lines))
        regular = all(len(bare_separator.findall(line)) == width - 1 for line in lines)
        if labelled > 1 or (regular and width > 1 and len(lines) > 2):
            raise RestyleError(
                f"{path}, line {number}: a quote opens here and closes on line {number + len(lines) - 1}, "
                "which makes one row of several. A cell with a quote must be in quotes, with its own doubled."
            )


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
    places = places_of(columns, names, str(path))
    _refuse_merged_rows(below, path, separator, len(names), places[-1])

    def chosen(rows: list[Row]) -> list[Row]:
        filled = (row for row in rows if "".join(row[1]).strip() and list(map(column_key, row[1])) != names)
        return [(number, [cells[at] if at < len(cells) else "" for at in places]) for number, cells in filled]

    return chosen(above), chosen(below)
