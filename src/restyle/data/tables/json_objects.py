"""Named fields of JSON Lines, and of a JSON array of objects."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

from restyle.data.tables.table import Extended, Role, Row, WholeRow, WholeTable, cell_text, column_key
from restyle.errors import RestyleError
from restyle.storage.decoding import BYTE_ORDER_MARK, MAX_BYTES, UserLines, format_of

# The number of an object's line or its place in the array, the object, and its text since the last one.
Item = tuple[int, dict[str, Any], str]


def is_array(lines: Iterable[str]) -> bool:
    texts = (line.removeprefix(BYTE_ORDER_MARK).strip() for line in lines)
    return next(filter(None, texts), "").startswith("[")


def _line_items(lines: Iterable[str], path: Path) -> Iterator[Item]:
    for number, line in enumerate(lines, 1):
        try:
            item = json.loads(line.removeprefix(BYTE_ORDER_MARK).strip() or "{}")
        except (ValueError, RecursionError):
            item = None
        if not isinstance(item, dict):
            raise RestyleError(
                f"{path}, line {number}: expected one JSON object on each line, "
                "or one array of objects in a file whose name ends in .json."
            )
        yield number, item, line


def _array_items(text: str, path: Path) -> Iterator[Item]:
    """The last is empty, and has what follows the objects."""
    try:
        items = json.loads(text.removeprefix(BYTE_ORDER_MARK))
    except json.JSONDecodeError as error:
        raise RestyleError(f"{path}, line {error.lineno}: damaged JSON ({error.msg}).") from error
    except (ValueError, RecursionError) as error:
        raise RestyleError(f"{path} is not an array of objects with texts and labels.") from error
    decoder, start = json.JSONDecoder(), 0
    for number, item in enumerate(items, 1):
        if not isinstance(item, dict | None):
            raise RestyleError(f"{path}, item {number}: expected an object.")
        if item is not None:
            _, end = decoder.raw_decode(text, text.index("{", start))
            yield number, item, text[start:end]
            start = end
    yield len(items) + 1, {}, text[start:]


def line_rows(lines: Sequence[str], path: Path, columns: Sequence[str]) -> list[Row]:
    items = _line_items(lines, path)
    return [(number, _cells(item, columns, f"{path}, line {number}")) for number, item, _ in items if item]


def array_rows(lines: Sequence[str], path: Path, columns: Sequence[str]) -> list[Row]:
    items = _array_items("\n".join(lines), path)
    return [(number, _cells(item, columns, f"{path}, item {number}")) for number, item, _ in items if item]


def _cells(item: dict[str, object], columns: Sequence[str], where: str) -> list[str]:
    fields = {column_key(name): value for name, value in item.items()}
    cells = []
    for name in columns:
        value = fields.get(column_key(name), [])
        if isinstance(value, list | dict):
            raise RestyleError(f"{where}: expected a text or a number under '{name}'.")
        # An escape can stand for half a character, which no file can hold.
        cells.append(cell_text(value).encode(errors="replace").decode())
    return cells


class JsonTable(WholeTable):
    """Its header has the keys of all its objects. An array is held in memory whole."""

    def __init__(self, lines: UserLines, column: str) -> None:
        self._lines, self._column, self._array = lines, column, None
        if format_of(lines.path) == ".json" and is_array(whole := replace(lines, limit=MAX_BYTES)):
            self._array, self.unit = list(_array_items("".join(whole), lines.path)), "item"
        keys: dict[str, None] = {}
        for number, item, _ in self._items():
            keys |= dict.fromkeys(item)
            self._text(number, item)
        if column_key(column) not in map(column_key, keys):
            raise RestyleError(f"{lines.path}: no object has the key {column}. They have: {', '.join(keys)}")
        self.header = list(keys)

    def _items(self) -> Iterable[Item]:
        return self._array or _line_items(self._lines, self._lines.path)

    def _text(self, number: int, item: dict[str, Any]) -> str | None:
        """Some programs leave out a key in place of writing null."""
        [text] = _cells(
            {self._column: None} | item, [self._column], f"{self._lines.path}, {self.unit} {number}"
        )
        return text or None

    def rows(self) -> Iterator[WholeRow]:
        yield WholeRow(0, Role.HEADER, self.header)
        for number, item, source in self._items():
            values = [item.get(key) for key in self.header] if item else []
            yield WholeRow(
                number, Role.DATA if item else Role.OTHER, values, self._text(number, item), source
            )

    def write(self, rows: Extended, name: str, out: BinaryIO) -> None:
        for row, cell in rows:
            text = row.source
            if row.role == Role.DATA:
                end = len(text[: text.rindex("}")].rstrip())
                text = f"{text[:end]}, {json.dumps({name: cell}, ensure_ascii=False)[1:-1]}{text[end:]}"
            out.write(text.encode())
