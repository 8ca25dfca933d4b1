"""Settings that name a user's file. Whether a job must run again depends on its content, not on its name."""

import hashlib
from functools import cache
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, PlainSerializer, SerializationInfo

from restyle.errors import RestyleError
from restyle.storage.files import format_of

# The context of a dump in which each user's file is replaced by a hash of it.
BY_CONTENT = {"by_content": True}
# Settings that, like the device, only say how a job computes. Changing one makes no result out of date.
UNTRACKED = {"cuda_graph"}


def digest(path: Path) -> str:
    status = path.stat()
    return _digest(path.absolute(), status.st_ino, status.st_size, status.st_ctime_ns)


@cache
def _digest(path: Path, *status: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _dump_file(path: Path, info: SerializationInfo) -> str:
    if info.context != BY_CONTENT:
        return str(path)
    # Its suffix decides how it is read. One that is missing is reported by `require_files`.
    return f"{digest(path.expanduser())}{format_of(path)}" if path.expanduser().is_file() else str(path)


def _dump_folder_or_name(name: str, info: SerializationInfo) -> str:
    folder = Path(name).expanduser()
    if info.context != BY_CONTENT or not folder.is_dir():
        return name
    files = [(path.name, digest(path)) for path in sorted(folder.glob("[!.]*")) if path.is_file()]
    return hashlib.sha256(repr(files).encode()).hexdigest()


def require_files(*paths: Path | None) -> None:
    for path in filter(None, paths):
        if not path.expanduser().is_file():
            raise RestyleError(f"There is no file {path}, which the configuration names.")


def require_named_files(settings: object) -> None:
    """Check that each path in some settings, however deeply nested, is a file."""
    if isinstance(settings, Path):
        require_files(settings)
    elif isinstance(settings, BaseModel | dict):
        for value in dict(settings).values():
            require_named_files(value)


UserFile = Annotated[Path, PlainSerializer(_dump_file, when_used="json")]
UserFolderOrName = Annotated[str, PlainSerializer(_dump_folder_or_name, when_used="json")]
