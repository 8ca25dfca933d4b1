"""Which format a table has, by the ending of its name."""

from pathlib import Path

from restyle.data.tables.delimited import DelimitedTable
from restyle.data.tables.excel import ExcelTable
from restyle.data.tables.json_objects import JsonTable
from restyle.data.tables.parquet import ParquetTable
from restyle.data.tables.table import WholeTable
from restyle.errors import RestyleError
from restyle.storage.decoding import UserLines, format_of

JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
TABLE_SUFFIXES = (".csv", ".tsv", *JSON_SUFFIXES, ".xlsx", ".parquet")
# Corpora come in these too, and to call them badly encoded text would mislead.
UNREAD_SUFFIXES = (".xls", ".xlsb", ".xlsm", ".ods", ".numbers", ".zip", ".tar", ".bz2", ".xz", ".zst", ".7z")


def is_table(path: Path) -> bool:
    return format_of(path) in TABLE_SUFFIXES


def refuse_unread(path: Path) -> None:
    if (kind := format_of(path)) in UNREAD_SUFFIXES:
        raise RestyleError(
            f"{path}: restyle does not read {kind} files. Unpack it, or save it as one of "
            f"{', '.join(TABLE_SUFFIXES)}."
        )


def open_table(path: Path, column: str, encoding: str, name: object = None) -> WholeTable:
    """A file with any other ending is taken for CSV. Errors call it by any `name`."""
    refuse_unread(path)
    if path.suffix.lower() == ".parquet":
        return ParquetTable(path, column)
    if path.suffix.lower() == ".xlsx":
        return ExcelTable(path, column)
    lines = UserLines(path, encoding, "--encoding", keep_ends=True, name=name)
    return JsonTable(lines, column) if format_of(path) in JSON_SUFFIXES else DelimitedTable(lines, column)
