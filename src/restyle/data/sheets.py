"""Named columns of Excel workbooks and Parquet files. Both are compressed, so both are measured first."""

import warnings
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from restyle.data.tabular import Row, column_key, places_of
from restyle.errors import RestyleError
from restyle.storage.decoding import check_size

# Rows of a sheet in which its header is looked for.
HEADER_ROWS = 1000


def _text(value: object) -> str:
    """A missing number is NaN, which differs from itself."""
    return "" if value is None or value != value else str(value)


def excel_rows(path: Path, columns: Sequence[str]) -> tuple[list[Row], list[Row]]:
    """The rows above the header and those below it, from the one sheet that has the columns."""
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            check_size(path, sum(member.file_size for member in archive.infolist()))
        # It warns of styles and extensions that it drops, and none of those is text.
        with (
            warnings.catch_warnings(action="ignore"),
            closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as workbook,
        ):
            sheet, header, places = _sheet_with(columns, workbook.worksheets, path)
            rows = list(_sheet_rows(sheet, places, columns, path))
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, LookupError, ValueError, SyntaxError) as error:
        raise RestyleError(
            f"{path} is damaged, has a password, or is no Excel workbook ({error}). Save it again as .xlsx."
        ) from error
    return [row for row in rows if row[0] < header], [row for row in rows if row[0] > header]


def _sheet_with(columns: Sequence[str], sheets: Iterable[Any], path: Path) -> tuple[Any, int, list[int]]:
    """The sheet, the number of its header's row, and the places of the columns."""
    found, beginnings = [], []
    for sheet in sheets:
        # Some programs record a wrong size, which would cut the sheet short.
        sheet.reset_dimensions()
        beginning = ""
        for number, row in enumerate(sheet.iter_rows(max_row=HEADER_ROWS, values_only=True), 1):
            names = [_text(cell) for cell in row]
            beginning = beginning or ", ".join(filter(None, names[:20]))[:80]
            if places := places_of(columns, names, f"{path}, row {number}"):
                found.append((sheet, number, places))
                break
        beginnings.append(
            f"{sheet.title} begins with: {beginning}" if beginning else f"{sheet.title} is empty"
        )
    if not found:
        raise RestyleError(f"{path}: no header has the columns {', '.join(columns)}. {'. '.join(beginnings)}")
    if len(found) > 1:
        titles = " and ".join(sheet.title for sheet, _, _ in found)
        raise RestyleError(
            f"{path}: the sheets {titles} all have these columns. Save one in a file of its own."
        )
    return found[0]


def _sheet_rows(sheet: Any, places: list[int], columns: Sequence[str], path: Path) -> Iterator[Row]:
    from openpyxl.utils.escape import unescape

    header, size = [column_key(name) for name in columns], 0
    for number, row in enumerate(sheet.iter_rows(max_col=max(places) + 1, values_only=True), 1):
        cells = [_text(row[place]) for place in places]
        # A workbook stores a repeated text once, so its own size says little.
        size += sum(map(len, cells))
        check_size(path, size, number)
        if any(cell.strip() for cell in cells) and [column_key(cell) for cell in cells] != header:
            yield number, [unescape(cell) for cell in cells]


def parquet_rows(path: Path, columns: Sequence[str]) -> list[Row]:
    import pyarrow
    from pyarrow import parquet

    try:
        names = _parquet_columns(parquet.read_schema(path), columns, path)
        # As a dictionary, a repeated text is unpacked once.
        with parquet.ParquetFile(path, read_dictionary=names) as file:
            _measure(file, names, path)
            table = file.read(list(dict.fromkeys(names)))
            rows = zip(*(table[name].to_pylist() for name in names), strict=True)
    except (pyarrow.ArrowException, OSError, UnicodeError) as error:
        raise RestyleError(f"{path} is damaged, or is no Parquet file ({error}).") from error
    cells = ([_text(value) for value in row] for row in rows)
    return [(number, row) for number, row in enumerate(cells, 1) if any(cell.strip() for cell in row)]


def _parquet_columns(schema: Any, columns: Sequence[str], path: Path) -> list[str]:
    """The file's own names for the wanted columns."""
    from pyarrow import types

    places = places_of(columns, schema.names, str(path))
    if not places:
        raise RestyleError(
            f"{path} lacks the columns {', '.join(columns)}. It has: {', '.join(schema.names)}"
        )
    for field in (schema[place] for place in places):
        if types.is_nested(field.type) or "binary" in str(field.type):
            raise RestyleError(f"{path}: expected texts or numbers under '{field.name}', not {field.type}.")
    return [schema.names[place] for place in places]


def _measure(file: Any, names: list[str], path: Path) -> None:
    from pyarrow import compute, types

    groups = (file.metadata.row_group(number) for number in range(file.num_row_groups))
    chunks = (group.column(number) for group in groups for number in range(group.num_columns))
    stored = sum(chunk.total_uncompressed_size for chunk in chunks if chunk.path_in_schema in names)
    check_size(path, stored, file.metadata.num_rows)
    size = 0
    for batch in file.iter_batches(columns=list(dict.fromkeys(names))):
        for column in batch.columns:
            if types.is_dictionary(column.type) and "string" in str(column.type.value_type):
                lengths = compute.binary_length(column.dictionary).take(column.indices)
                size += compute.sum(lengths).as_py() or 0
        check_size(path, size)
