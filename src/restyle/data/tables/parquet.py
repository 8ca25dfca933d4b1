"""Parquet files. They are compressed, so one that is to be held in memory is measured first."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

from restyle.data.tables.table import Extended, Role, Row, WholeRow, WholeTable, cell_text, places_of
from restyle.errors import RestyleError
from restyle.storage.decoding import check_size

BATCH_ROWS = 10_000


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    import pyarrow

    try:
        yield
    except (pyarrow.ArrowException, OSError, UnicodeError) as error:
        raise RestyleError(f"{path} is damaged, or is no Parquet file ({error}).") from error


def parquet_rows(path: Path, columns: Sequence[str]) -> list[Row]:
    from pyarrow import parquet

    with _reading(path):
        names = _parquet_columns(parquet.read_schema(path), columns, path)
        # As a dictionary, a repeated text is unpacked once.
        with parquet.ParquetFile(path, read_dictionary=names) as file:
            _measure(file, names, path)
            table = file.read(list(dict.fromkeys(names)))
            rows = zip(*(table[name].to_pylist() for name in names), strict=True)
    cells = ([cell_text(value) for value in row] for row in rows)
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


def _values(column: Any) -> list[Any]:
    """A time that Python has no type for, such as one after the year 9999, is given as text."""
    try:
        return column.to_pylist()
    except (OverflowError, ValueError):
        return column.cast("string").to_pylist()


class ParquetTable(WholeTable):
    unit = "row"

    def __init__(self, path: Path, column: str) -> None:
        from pyarrow import parquet

        with _reading(path):
            self._path, self._schema = path, parquet.read_schema(path)
        self.header = self._schema.names
        self._place = self.header.index(_parquet_columns(self._schema, [column], path)[0])

    def _batches(self) -> Iterator[Any]:
        from pyarrow import parquet

        with (
            _reading(self._path),
            parquet.ParquetFile(self._path, buffer_size=2**16, pre_buffer=False) as file,
        ):
            yield from file.iter_batches(BATCH_ROWS, use_threads=False)

    def rows(self) -> Iterator[WholeRow]:
        yield WholeRow(0, Role.HEADER, self.header)
        columns = (map(_values, batch.columns) for batch in self._batches())
        for number, values in enumerate((row for each in columns for row in zip(*each, strict=True)), 1):
            yield WholeRow(number, Role.DATA, values, values[self._place])

    def write(self, rows: Extended, name: str, out: BinaryIO) -> None:
        import pyarrow
        from pyarrow import parquet

        cells, new = (cell for row, cell in rows if row.role == Role.DATA), pyarrow.field(name, "string")
        with parquet.ParquetWriter(out, self._schema.append(new)) as writer:
            for batch in self._batches():
                column = pyarrow.array(list(islice(cells, len(batch))), new.type)
                writer.write_table(pyarrow.Table.from_batches([batch]).append_column(new, column))
