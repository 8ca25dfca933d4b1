"""The folders of `restyle train`: the model's, and the one beside it in which the workflow runs."""

import fcntl
import filecmp
import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from restyle.errors import RestyleError
from restyle.storage.files import read_lines


@dataclass(frozen=True)
class Workspace:
    out: Path
    work: Path
    lock: int
    """The open descriptor that holds the lock on `work`."""

    @property
    def configuration(self) -> Path:
        return self.work / ".restyle-config.json"

    @property
    def journal(self) -> Path:
        """Lists what the jobs wrote."""
        return self.work / ".restyle-journal"

    def deliver(self, model: Path) -> None:
        """Copy a model into `out`, beside whatever is there. It opens only once all of it has arrived."""
        names = [path.relative_to(model) for path in model.rglob("[!.]*") if path.is_file()]
        for name in names:
            there = self.out / name
            if os.path.lexists(there) and not (there.is_file() and filecmp.cmp(there, model / name, False)):
                raise RestyleError(
                    f"{there} is in the way of the model's own file. Move it, and give the same command "
                    f"again: the finished training is kept in {self.work}."
                )
        self.out.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self.out, prefix=".partial-") as partial:
            for name in sorted(names, key=lambda name: name == Path("model.json")):
                (self.out / name).parent.mkdir(parents=True, exist_ok=True)
                Path(shutil.copy(model / name, partial)).replace(self.out / name)

    def clear(self) -> bool:
        """Remove what restyle and Snakemake wrote in `work`, and say whether that was all of it."""
        noted = [self.work / json.loads(line) for line in read_lines(self.journal) if line.endswith('"')]
        logs = [*self.work.glob("results/*/logs/**/*.log"), *self.work.glob("resources/logs/**/*.log")]
        marks = list(self.work.rglob(".snakemake_timestamp"))
        for folder in (self.work / ".snakemake", *self.work.rglob(".partial-*")):
            shutil.rmtree(folder, ignore_errors=True)
        written = {self.configuration, self.journal, own_table(self.out), *noted, *logs, *marks}
        written |= {folder for path in written for folder in path.parents}
        # Deepest first, so that a folder is empty by its turn unless the user has put something in it.
        for path in sorted(written, key=lambda path: -len(path.parts)):
            if path.is_relative_to(self.work) and ".." not in path.parts:
                with suppress(OSError):
                    path.rmdir() if path.is_dir() else path.unlink()
        return not self.work.exists()


def check_free(out: Path) -> None:
    """Refuse a folder that holds anything, unless that came while its model was being trained."""
    place = out.resolve()
    if place.is_file() or (place / "model.json").exists():
        taken = True
    else:
        taken = place.is_dir() and any(place.iterdir()) and not _work_folder(place).is_dir()
    if taken:
        raise RestyleError(f"{out} exists already, and is not an empty folder. Choose another --out.")


def _work_folder(place: Path) -> Path:
    return place.parent / f"{place.name}.unfinished"


def own_table(out: Path) -> Path:
    """Where texts that come from Python wait while their model is trained."""
    return _work_folder(out.resolve()) / ".restyle-texts.jsonl"


@contextmanager
def workspace(out: Path) -> Iterator[Workspace]:
    """Make sure that both folders can be written, and keep other commands out of them meanwhile."""
    place = out.resolve()
    work = _work_folder(place)
    try:
        if place.is_dir():
            tempfile.TemporaryFile(dir=place).close()
        work.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=work).close()
    except OSError as error:
        raise RestyleError(
            f"Cannot write to {place} and to {work}, where the training runs: {error.strerror}. "
            "Choose another --out. For a mounted disk, name a new folder on it."
        ) from error
    lock = os.open(work, os.O_RDONLY)
    try:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise RestyleError(
                f"Another restyle train is writing {out}. Wait for it, or choose another --out."
            ) from None
        yield Workspace(place, work, lock)
    finally:
        os.close(lock)
