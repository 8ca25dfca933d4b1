"""Writing a file that a user has named. It is whole or is not there, and takes nothing from the inputs."""

import gzip
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import BinaryIO, cast

from restyle.errors import RestyleError
from restyle.storage.files import atomic


def check_destination(option: str, destination: Path, inputs: Iterable[Path]) -> None:
    if destination.is_dir() or not destination.parent.is_dir():
        raise RestyleError(f"{option}: {destination} must be a file in a folder that exists.")
    if destination.is_file() and any(destination.samefile(path) for path in inputs):
        raise RestyleError(f"{option} would overwrite {destination}, which is being read.")


@contextmanager
def user_output(path: Path) -> Iterator[BinaryIO]:
    """It is compressed if its name ends in `.gz`. A file that it replaces passes on its permissions."""
    # A pipe or a device cannot be replaced.
    is_stream = path.exists() and not path.is_file()
    with nullcontext(path) if is_stream else atomic(path.resolve()) as place:
        with gzip.open(place, "wb") if path.suffix.lower() == ".gz" else place.open("wb") as file:
            yield cast(BinaryIO, file)
        if path.is_file():
            shutil.copymode(path, place)
