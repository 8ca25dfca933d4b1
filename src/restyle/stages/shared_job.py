"""Running one shared job."""

import pkgutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from restyle.errors import RestyleError
from restyle.methods.declaration import SharedJob
from restyle.methods.work import Work
from restyle.settings import Strict


class JobValues(Strict, extra="allow"):
    """A shared job's settings. Only the job itself knows the others."""

    seed: int


def run_shared_job(
    job: SharedJob,
    settings: dict[str, Any],
    reads: Sequence[Path],
    folder: Path,
    device: str = "auto",
    threads: int | None = None,
) -> None:
    pkgutil.resolve_name(job.implementation)(Work(job.command, settings, folder, device, threads), *reads)
    if not (folder / f"{job.command}.json").is_file():
        raise RestyleError(
            f"{job.implementation} wrote no result. It must use `with work.result() as folder`."
        )
