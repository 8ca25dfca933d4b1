"""Reading and writing files: lines, tab-separated rows and versioned JSON. Every write is atomic."""

import codecs
import csv
import errno
import io
import json
import os
import platform
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock

from restyle.errors import RestyleError

# The version of each stored format. Raising one needs a migration: see docs/reference/formats.md.
FORMATS = {
    "dataset": 1,
    "model": 1,
    "judge": 1,
    "run": 1,
    "scores": 1,
    "vectors": 1,
    "fluency-judge": 1,
    "checkpoint": 1,
    "benchmark": 1,
    "survey": 1,
    "coefficients": 1,
    "predictions": 1,
    "readings": 1,
    "writer-files": 1,
    "learnt-changes": 1,
    "edit-tables": 1,
    "word-tables": 1,
    "prompt": 1,
    # Any other record is a shared job's, and has the name of that job.
    "shared job": 1,
}

# The columns of a run's `outputs.tsv`. Outside scripts rely on them, and on the names of the files below.
OUTPUT_COLUMNS = ("source", "to", "output")
HISTORY = "history.tsv"
# Each test sentence's share of a run's scores.
SENTENCES = "sentences.csv"
# A committed row has only the columns of the metrics that its studies show.
KEPT_SENTENCES = "sentences.csv.xz"
# How sure the model was of each output, one number a line. A stored run may have none.
CONFIDENCE = "confidence.txt"

PARTIAL = ".partial-"

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
# What filelock raises for a lock that is held, and on a file system without locks.
_NO_LOCK = (OSError, NotImplementedError)

_REPAIR = "Copy it again from where it came, or make it anew."


def check_encoding(name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise ValueError(f"'{name}' is no encoding. Common ones are utf-8, utf-16 and cp1252") from None
    return codecs.lookup(name).name


def not_text(name: object, line: int, encoding: str, setting: str, why: str = "") -> RestyleError:
    wanted = encoding.upper()
    other = f", or name its encoding with {setting} (Windows writes utf-16 or cp1252)" if setting else ""
    return RestyleError(f"{name}, line {line}: not {wanted} text{why}. Save it as {wanted}{other}.")


def refuse_bare_returns(text: str, name: object) -> None:
    if "\n" not in text and "\r" in text.rstrip():
        raise RestyleError(f"{name}, line 1: lines end in a bare carriage return. Save it with LF or CRLF.")


def decode(data: bytes, name: object, encoding: str = "utf-8", setting: str = "") -> str:
    """Decode a file's bytes. An error names `setting` as the way to choose another encoding."""
    try:
        text = data.decode(encoding).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(encoding, "replace")
        raise not_text(name, before.count("\n") + 1, encoding, setting) from error
    refuse_bare_returns(text, name)
    return text


def split_lines(text: str) -> list[str]:
    """Split text at newlines only, and keep empty lines, so that aligned files stay aligned."""
    return [line.removesuffix("\r") for line in text.removesuffix("\n").split("\n")] if text else []


def last_filled(lines: Sequence[str]) -> int:
    """Return the number of the last line that is not blank, or 0."""
    return max((number for number, line in enumerate(lines, 1) if line.strip()), default=0)


def read_lines(path: Path) -> list[str]:
    return split_lines(decode(path.read_bytes(), path))


@contextmanager
def writing(name: object) -> Iterator[None]:
    """Report a full disk under `name`, where the error would name no file or a temporary one."""
    try:
        yield
    except RestyleError:
        raise
    except Exception as error:
        # Libraries such as safetensors raise errors of their own, which quote the system's.
        code = next((code for code in _NO_ROOM if os.strerror(code) in str(error)), None)
        named = getattr(error, "filename2", None) or getattr(error, "filename", None)
        if code is None or (named and PARTIAL not in str(named)):
            raise
        raise OSError(code, os.strerror(code), str(name)) from error


def _scratch_paths(folder: Path) -> tuple[Path, Path]:
    """Return the places of a scratch folder's lock and of its files."""
    # A lock is named after its machine, since some network disks do not show it to other machines.
    return folder / f"{platform.node()}.lock", folder / "files"


def _remove_abandoned(parent: Path) -> None:
    """Remove the scratch folders of processes that were killed. A lock ends with its process."""
    for folder in parent.glob(f"{PARTIAL}*"):
        lock, files = _scratch_paths(folder)
        with suppress(*_NO_LOCK):
            # The owner makes `files` only after it has the lock.
            if not folder.is_symlink() and lock.exists() and files.exists():
                with FileLock(lock, timeout=0):
                    shutil.rmtree(files)
                shutil.rmtree(folder)


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """Yield a temporary folder in `parent`. If the process is killed, the next call there removes it."""
    _remove_abandoned(parent)
    with (
        tempfile.TemporaryDirectory(dir=parent, prefix=PARTIAL, ignore_cleanup_errors=True) as folder,
        ExitStack() as held,
    ):
        lock, files = _scratch_paths(Path(folder))
        with suppress(*_NO_LOCK):
            held.enter_context(FileLock(lock))
        files.mkdir()
        yield files


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a place to write a file or folder, which takes the name `path` only once it is complete."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with writing(path), scratch_folder(path.parent) as folder:
        partial = folder / path.name
        yield partial
        if partial.is_dir() and path.is_dir():
            shutil.move(path, folder / f"{path.name}.old")
        partial.replace(path)


def write_text(path: Path, text: str) -> None:
    with atomic(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="")


def write_rows(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]], sep: str = "\t") -> None:
    text = io.StringIO()
    csv.writer(text, delimiter=sep, lineterminator="\n").writerows([header, *rows])
    write_text(path, text.getvalue())


def read_rows(path: Path, header: Sequence[str]) -> list[list[str]]:
    """Read the rows of a tab-separated file, whose first line must be `header`."""
    rows = list(csv.reader(read_lines(path), delimiter="\t"))
    if not rows or rows[0] != list(header):
        raise RestyleError(f"{path}, line 1: expected the tab-separated header {', '.join(header)}.")
    for number, row in enumerate(rows, 1):
        if len(row) != len(header):
            raise RestyleError(f"{path}, line {number}: expected {len(header)} columns, found {len(row)}.")
    return rows[1:]


def _version(kind: str) -> int:
    return FORMATS.get(kind, FORMATS["shared job"])


def write_record(path: Path, kind: str, record: dict[str, Any]) -> None:
    versioned = {"format": kind, "version": _version(kind), **record}
    write_text(path, json.dumps(versioned, indent=1, ensure_ascii=False) + "\n")


def read_record(path: Path, kind: str) -> dict[str, Any]:
    if not path.is_file():
        raise RestyleError(f"{path.parent} is not a restyle {kind}: it has no {path.name}.")
    try:
        record = json.loads(decode(path.read_bytes(), path))
    except json.JSONDecodeError as error:
        raise RestyleError(f"{path}, line {error.lineno}: damaged JSON ({error.msg}). {_REPAIR}") from error
    if not isinstance(record, dict) or record.pop("format", None) != kind:
        raise RestyleError(f"{path} does not describe a restyle {kind}.")
    version = record.pop("version", None)
    if not isinstance(version, int):
        raise RestyleError(f"{path} is damaged: it has no format version. {_REPAIR}")
    if version != _version(kind):
        raise RestyleError(
            f"{path} has {kind} format {version}, and this restyle reads format {_version(kind)}. "
            "Upgrade restyle."
        )
    _check_shape(record, path, kind)
    return record


def _check_shape(record: dict[str, Any], path: Path, kind: str) -> None:
    # Not at the top, since the command's help needs no pydantic.
    from pydantic import ValidationError

    from restyle.storage.records import SHAPES

    try:
        if shape := SHAPES.get(kind if kind in FORMATS else "shared job"):
            shape.model_validate(record)
    except ValidationError as error:
        problem = error.errors()[0]
        key = ".".join(map(str, problem["loc"]))
        raise RestyleError(f"{path} is damaged at `{key}` ({problem['msg']}). {_REPAIR}") from None


def read_note(path: Path) -> dict[str, Any]:
    """Read a JSON object that only saves work. A missing or damaged file counts as an empty object."""
    try:
        return dict(json.loads(path.read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return {}


def format_of(path: Path) -> str:
    """Return a file's suffix in lower case, or the suffix before `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def is_like_formula(text: str) -> bool:
    return text.startswith(("=", "+", "-", "@"))


def spreadsheet(text: str) -> str:
    """Escape a cell that starts like a formula, which a spreadsheet would run."""
    return f"'{text}" if is_like_formula(text) else text
