"""Giving a copied project's results their dates back.

Snakemake reruns a job whose input is newer than its output, and `cp -r` dates files in no useful order.
So each run of the workflow ends with a record of its files' dates and contents. The record notes its own
date too, which tells a copy from the original.
"""

import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from restyle.storage.activity import MARK
from restyle.storage.contents import digest
from restyle.storage.files import write_text

# Any date will do that every file system can hold exactly, and that no copy gets by chance.
RECORD_DATE = 1_000_000_000


class Dated(NamedTuple):
    nanoseconds: int
    size: int
    sha256: str


def remember_dates(record: Path, folders: Iterable[Path]) -> None:
    known, found = _read(record), {}
    for path in _results(folders):
        status, before = path.stat(), known.get(str(path))
        unchanged = before and (before.nanoseconds, before.size) == (status.st_mtime_ns, status.st_size)
        found[str(path)] = before if unchanged else Dated(status.st_mtime_ns, status.st_size, digest(path))
    write_text(record, json.dumps(found))
    os.utime(record, (RECORD_DATE, RECORD_DATE))


def restore_dates(record: Path) -> None:
    """Nothing is done outside a copy. A file that has changed since keeps its date, and so counts as new."""
    if not record.is_file() or record.stat().st_mtime == RECORD_DATE:
        return
    for name, dated in _read(record).items():
        path = Path(name)
        if path.is_file() and digest(path) == dated.sha256:
            os.utime(path, ns=(dated.nanoseconds, dated.nanoseconds))
    os.utime(record, (RECORD_DATE, RECORD_DATE))


def _read(record: Path) -> dict[str, Dated]:
    """A damaged record costs no more than a missing one."""
    try:
        return {name: Dated(*each) for name, each in json.loads(record.read_bytes()).items()}
    except (FileNotFoundError, ValueError, TypeError, AttributeError):
        return {}


def _results(folders: Iterable[Path]) -> Iterator[Path]:
    """Snakemake dates a folder by a hidden file in it, so hidden files count."""
    for folder in folders:
        for path in folder.rglob("*"):
            passing = (
                path.suffix in (".log", ".checkpoint", ".lock", MARK)
                or path.name == ".dates"
                or ".partial-" in str(path)
            )
            if path.is_file() and not passing:
                yield path
