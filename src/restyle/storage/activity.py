"""Marks beside a job's log, by which another process can tell whether it runs, or has failed."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

# This variable has each run's private options as JSON, since Snakemake would print and store a parameter.
PRIVATE_OPTIONS = "RESTYLE_PRIVATE_OPTIONS"
# The workflow names a job's log in this variable.
JOB_LOG = "RESTYLE_JOB_LOG"
MARK = ".started"


def _lock(mark: Path) -> BaseFileLock:
    return FileLock(f"{mark}.lock")


@contextmanager
def noted(log: Path) -> Iterator[None]:
    """Mark a job as started until it ends well. The mark's lock ends with the process, however that ends."""
    mark = log.with_name(log.name + MARK)
    with _lock(mark):
        mark.touch()
        yield
        mark.unlink(missing_ok=True)


def unfinished(folder: Path) -> dict[Path, bool]:
    """Map the log of each job that has begun and has not ended well to whether that job still runs."""
    found = {}
    for mark in sorted(folder.rglob(f"*{MARK}")):
        try:
            with _lock(mark).acquire(blocking=False):
                if mark.exists():
                    found[mark.with_suffix("")] = False
        except Timeout:
            found[mark.with_suffix("")] = True
    return found
