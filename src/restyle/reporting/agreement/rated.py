"""The rated outputs of one data set, with every metric's score and with held-out predictions."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from restyle.errors import RestyleError
from restyle.extras import PRETRAINED
from restyle.metrics.declaration import Array
from restyle.metrics.success import fitting
from restyle.metrics.success.fitting import Mask


@dataclass(frozen=True)
class RatedOutputs:
    columns: dict[str, Array]
    systems: list[list[str]]
    """For each output, all the systems that wrote it."""

    @classmethod
    def read(cls, path: Path) -> Self:
        frame = pd.read_csv(path, dtype={"systems": str}, keep_default_na=False)
        systems = [each.split("|") for each in frame.pop("systems")]
        return cls({name: frame[name].to_numpy(float) for name in frame.columns}, systems)

    @property
    def has_features(self) -> bool:
        return "written" in self.columns

    def names(self) -> list[str]:
        return list(dict.fromkeys(name for each in self.systems for name in each))

    def shares(self, system: str | None) -> Array:
        """How far each rating counts for the system. Those that wrote the same output share its ratings."""
        return np.array([(system in each) / len(each) for each in self.systems])

    def scores(self, fitted_to: Self, without: str | None = None) -> dict[str, Array]:
        """Each metric's scores by its name. No prediction comes from a fit that saw the output's source.

        `without` names a system whose outputs the fit may not see either.
        """
        found = {
            name.removeprefix("metric:"): each for name, each in self.columns.items() if "metric:" in name
        }
        if self.has_features and fitted_to.has_features:
            found |= {"similarity": self.columns["cosine"], **self._predictions(fitted_to, without)}
        return found

    def _predictions(self, fitted_to: Self, without: str | None) -> dict[str, Array]:
        unseen: Mask = fitted_to.shares(without) > 0
        if fitted_to is self:
            return fitting.held_out(self.columns, unseen)
        heads = fitting.fit({name: values[~unseen] for name, values in fitted_to.columns.items()})
        return fitting.predict(heads, self.columns)


def fit_coefficients(path: Path, destination: Path) -> None:
    rated = RatedOutputs.read(path)
    if not rated.has_features:
        raise RestyleError(f"{path} has no features of sentiment to fit. {PRETRAINED.advice()}")
    replace(fitting.fit(rated.columns), meaning=fitting.fit_meaning(rated.columns)).save(destination)
