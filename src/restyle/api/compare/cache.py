"""A shipped test set with its judge, made once in the user's cache."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import chdir, contextmanager
from pathlib import Path

import yaml
from filelock import FileLock
from platformdirs import user_cache_path

from restyle.data.corpus import Dataset
from restyle.data.fetch import fetch
from restyle.data.prepare import prepare
from restyle.data.registry import Part
from restyle.data.toolkits import Say
from restyle.errors import RestyleError
from restyle.experiment.experiment import Experiment
from restyle.experiment.loading import load_experiment
from restyle.installed import CONFIGS
from restyle.stages.judges import train_text_cnn
from restyle.storage.fingerprints import fingerprint


def digest(*parts: str) -> str:
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:16]


def shipped_experiment() -> Experiment:
    """That of the committed tables, so that its pools and judges are theirs."""
    return load_experiment(yaml.safe_load((CONFIGS / "cpu.yaml").read_bytes()), CONFIGS)


class Cache:
    """A folder's name has a hash of its settings and code, so nothing in it goes stale."""

    def __init__(self, experiment: Experiment, name: str, say: Say) -> None:
        known = dict.fromkeys(run.target for run in experiment.runs())
        if name not in known:
            raise RestyleError(f"--test-set: '{name}' is not one of {', '.join(known)}.")
        self.experiment, self.name, self._say = experiment, name, say
        self.root = user_cache_path("restyle", ensure_exists=True)
        recipe = experiment.recipe(name).model_dump_json()
        self._folder = self.root / f"{name}_{digest(recipe, fingerprint(prepare.__module__))}"

    @contextmanager
    def inside(self, parts: Iterable[Part] = ()) -> Iterator[None]:
        """Work in the cache, where these parts can then be read. Another command waits for its turn."""
        with FileLock(self.root / "lock"), chdir(self.root):
            for part in parts:
                if not part.location.exists():
                    fetch(self.experiment.downloads()[str(part.location)], part.location)
            yield

    def dataset(self) -> Dataset:
        folder, recipe = self._folder / self.name, self.experiment.recipe(self.name)
        with self.inside(recipe.parts()):
            if not folder.exists():
                prepare(recipe, folder)
        return Dataset(folder)

    def judge(self) -> Path:
        settings, data = self.experiment.judges.style, self.dataset().folder
        folder = (
            self._folder
            / f"judge_{digest(settings.model_dump_json(), fingerprint(train_text_cnn.__module__))}"
        )
        with self.inside():
            if not folder.exists():
                self._say(f"Note: training the judge, which takes a few minutes. It is kept in {folder}.")
                train_text_cnn(data, None, settings, folder, "auto", None)
        return folder
