"""From the bytes of users' files to text, within limits, and with errors that name the line."""

import codecs
import io
import re
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import BinaryIO

from restyle.errors import RestyleError

# A corpus is held in memory. Both limits are far above the papers' files.
MAX_BYTES = 2**30
MAX_CHARACTERS = 100_000

_NOT_TEXT = re.compile("[\0\udc80-\udcff]")


def check_encoding(name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise ValueError(f"'{name}' is no encoding. Common ones are utf-8, utf-16 and cp1252") from None
    return codecs.lookup(name).name


def _not_text(name: object, line: int, encoding: str, setting: str, why: str = "") -> RestyleError:
    wanted, other = encoding.upper(), f", or name its encoding with {setting}" if setting else ""
    return RestyleError(f"{name}, line {line}: not {wanted} text{why}. Save it as {wanted}{other}.")


def _refuse_bare_returns(text: str, name: object) -> None:
    if "\n" not in text and "\r" in text.rstrip():
        raise RestyleError(f"{name}, line 1: lines end in a bare carriage return. Save it with LF or CRLF.")


def decode(data: bytes, name: object, encoding: str = "utf-8", setting: str = "") -> str:
    """`setting` is how the user can name another encoding."""
    try:
        text = data.decode(encoding).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(encoding, "replace")
        raise _not_text(name, before.count("\n") + 1, encoding, setting) from error
    _refuse_bare_returns(text, name)
    return text


def user_lines(
    file: BinaryIO, name: object, encoding: str = "utf-8", setting: str = "", limit: int = MAX_CHARACTERS
) -> Iterator[str]:
    """The lines of a user's file, one at a time, as `split_lines` would give them."""
    # Bytes that do not decode become lone surrogates, so that the error can name their line.
    text = io.TextIOWrapper(file, encoding, "surrogateescape", newline="\n")
    for number in count(1):
        try:
            line = text.readline(limit + 2)
        except UnicodeError as error:
            raise _not_text(name, number, encoding, setting) from error
        if not line:
            return
        if found := _NOT_TEXT.search(line):
            raise _not_text(name, number, encoding, setting, ", as it holds a zero byte" * (found[0] == "\0"))
        if number == 1:
            _refuse_bare_returns(line := line.removeprefix("\ufeff"), name)
        if len(line := line.removesuffix("\n").removesuffix("\r")) > limit:
            raise RestyleError(
                f"{name}, line {number}: over the limit of {limit:,} characters. Split the line."
            )
        yield line


def read_user_lines(path: Path, encoding: str = "utf-8", setting: str = "") -> list[str]:
    if path.stat().st_size > MAX_BYTES:
        raise RestyleError(f"{path} is over the limit of {MAX_BYTES // 2**30} GiB. Use a part of it.")
    with path.open("rb") as file:
        return list(user_lines(file, path, encoding, setting))
