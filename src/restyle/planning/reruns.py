"""What decides which jobs run again: each stage's code, and the results' dates."""

import ast
import json
import os
import tarfile
from base64 import urlsafe_b64encode
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from restyle.errors import RestyleError
from restyle.storage import fingerprints
from restyle.storage.activity import MARK
from restyle.storage.contents import digest
from restyle.storage.files import atomic, read_note, write_text

# The date of the record of dates, which a copy loses. Every file system can hold it exactly.
RECORD_DATE = 1_000_000_000
SNAKEMAKE_RECORDS = Path(".snakemake/metadata")
_KEEP = "run the target keep_training with --touch first, as docs/how-to/workflow.md explains"


@cache
def _commands() -> dict[str, str]:
    """Map each command of `restyle stage` to its `module:function`."""
    return {
        function.name: f"restyle.cli.{path.stem}:{function.name}"
        for path in (fingerprints.PACKAGE / "cli").glob("*stages.py")
        for function in ast.parse(path.read_bytes()).body
        if isinstance(function, ast.FunctionDef)
    }


def stage_code(command: str, *modules: str) -> str:
    """Fingerprint a stage's command, and the `modules` that it loads by their names."""
    return fingerprints.fingerprint(_commands()[command.replace("-", "_")], *modules)


def remember_code(record: Path) -> None:
    write_text(record, json.dumps(read_note(record) | fingerprints.seen))


def code_warnings(record: Path) -> list[str]:
    """Warn of changes to code since the experiment in the record's folder last ran."""
    if not record.is_file():
        if not any(record.parent.glob("runs/*/model")):
            return []
        return [f"An earlier restyle may have made {record.parent}. To keep its models and judges, {_KEEP}."]
    changed = []
    for name, recorded in read_note(record).items():
        # A plug-in may have been removed, and then nothing runs again for it.
        with suppress(RestyleError):
            if fingerprints.read(name).digest != recorded:
                changed.append(name)
    if not changed:
        return []
    return [
        f"The code of {', '.join(sorted(changed))} has changed, so the jobs that use it run again. "
        f"If the change cannot affect a model or a judge, {_KEEP}."
    ]


class Dated(NamedTuple):
    nanoseconds: int
    size: int
    sha256: str


def remember_dates(record: Path, folders: Iterable[Path]) -> None:
    """Record the date and the content of each result, so that a copied project can get its dates back.

    Snakemake reruns a job whose input is newer than its output, and `cp -r` dates files in no useful order.
    """
    known, found = _read_dates(record), {}
    for path in _results(folders):
        status, before = path.stat(), known.get(str(path))
        unchanged = before and (before.nanoseconds, before.size) == (status.st_mtime_ns, status.st_size)
        found[str(path)] = before if unchanged else Dated(status.st_mtime_ns, status.st_size, digest(path))
    write_text(record, json.dumps(found))
    os.utime(record, (RECORD_DATE, RECORD_DATE))


def restore_dates(record: Path) -> None:
    """Give a copied project's results their dates back. A file that has changed since still counts as new."""
    if not record.is_file() or record.stat().st_mtime == RECORD_DATE:
        return
    for name, dated in _read_dates(record).items():
        path = Path(name)
        if path.is_file() and digest(path) == dated.sha256:
            os.utime(path, ns=(dated.nanoseconds, dated.nanoseconds))
    os.utime(record, (RECORD_DATE, RECORD_DATE))


def _read_dates(record: Path) -> dict[str, Dated]:
    """Read the record of dates. A damaged one counts as empty."""
    try:
        return {name: Dated(*each) for name, each in json.loads(record.read_bytes()).items()}
    except (FileNotFoundError, ValueError, TypeError, AttributeError):
        return {}


def _results(folders: Iterable[Path]) -> Iterator[Path]:
    """List the result files. Hidden ones count, since Snakemake dates a folder by a hidden file in it."""
    for folder in folders:
        for path in folder.rglob("*"):
            temporary = (
                path.suffix in (".log", ".checkpoint", ".lock", MARK)
                or path.name == ".dates"
                or ".partial-" in str(path)
            )
            if path.is_file() and not temporary:
                yield path


def _records_of(root: str) -> list[Path]:
    """List Snakemake's records of the outputs in a folder. Each is named by its output's path in base64."""
    start = urlsafe_b64encode(root.encode()[: len(root.encode()) // 3 * 3]).decode()
    return [*SNAKEMAKE_RECORDS.glob(f"{start}*"), *SNAKEMAKE_RECORDS.glob(f"@{start}*")]


def save_snakemake_records(archive: Path) -> None:
    """Keep Snakemake's records beside the results. Without them it notices no changed parameter."""
    with atomic(archive) as partial, tarfile.open(partial, "w") as tar:
        for path in _records_of(str(archive.parent)):
            tar.add(path, path.name)


def restore_snakemake_records(archive: Path) -> None:
    """Give them back to a project that was copied without `.snakemake`."""
    if archive.is_file() and not _records_of(str(archive.parent)):
        with tarfile.open(archive) as tar:
            tar.extractall(SNAKEMAKE_RECORDS, filter="data")
