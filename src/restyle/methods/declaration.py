"""How a method and its shared jobs are declared. Planning reads a declaration, so it needs no torch."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from restyle.methods.settings import MethodSettings

# What a shared job can read, besides the results of other shared jobs.
READABLE = ("subset", "source", "data", "judge")


def module_of(implementation: str) -> str:
    """Return the module of `module:name`."""
    return implementation.partition(":")[0]


@dataclass(frozen=True)
class SharedJob:
    """Work that is done once for all the runs that would give it the same sentences, settings and seed."""

    name: str
    """A run finds the job's folder in `material.stages` under this name."""
    implementation: str
    """The job's `module:function`. It gets a `Work`, and then the path of each thing that the job reads."""
    depends_on: Sequence[str] | Callable[[Any], Mapping[str, object]] = ()
    """The names of the method's settings that the job uses, or a function from all its settings to those."""
    reads: "tuple[str | SharedJob, ...]" = ("subset",)
    """What it reads: any of the target's `subset`, the `source`, the target's `data` with its dev set, the
    style `judge`, and other shared jobs."""
    needed: Callable[[Any], bool] = lambda settings: True
    """Whether a run with these settings starts from it."""
    uses_device: bool = True
    """If false, it asks a cluster for no GPU and for little time."""
    opener: str = ""
    """The `module:function` that opens its folder, if a metric borrows it as a judge."""
    more_memory_mb: int = 0
    """What it asks of a cluster on top of the experiment's `memory_mb`."""
    depended_on: Callable[[Any], Mapping[str, object]] | None = None
    """The `depends_on` of earlier releases, if it has changed. It finds the folders that they stored."""

    def __post_init__(self) -> None:
        if not re.fullmatch("[a-z][a-z0-9_]*", self.name) or self.name in READABLE:
            raise ValueError(f"'{self.name}' cannot name a shared job. Choose another lower-case identifier.")
        for each in self.reads:
            if isinstance(each, str) and each not in READABLE:
                raise ValueError(
                    f"The shared job {self.name} reads '{each}', which is not one of {READABLE}."
                )

    def read_names(self) -> list[str]:
        return [each if isinstance(each, str) else each.name for each in self.reads]

    def all_reads(self) -> set[str]:
        """Name what the job reads, directly or through other jobs."""
        others = (each.all_reads() for each in self.reads if isinstance(each, SharedJob))
        return set(self.read_names()).union(*others)

    def settings(self, settings: MethodSettings, seed: int) -> dict[str, object]:
        """Return all that the job depends on, apart from what it reads."""
        if callable(self.depends_on):
            return {**self.depends_on(settings), "seed": seed}
        return {name: getattr(settings, name) for name in self.depends_on} | {"seed": seed}


@dataclass(frozen=True)
class Registration:
    """The declaration of a method. An entry point in the group `restyle.methods` gives it its name."""

    label: str
    implementation: str
    """The method's class, as `module:Class`."""
    settings: type[MethodSettings]
    uses_source: bool
    stages: tuple[SharedJob | str, ...] = ()
    """The shared jobs that it starts from. A string names one that another method declares."""
    source_styles: bool = True
    """Whether the source's styles must have the target's names."""
    builds_on: tuple[str, ...] = ()
    """The methods whose code it imports."""
    takes_pairs: bool = False
    """Whether on a parallel target it learns from `material.target_pairs`, and has no source."""
    is_default: bool = False
    """Whether `restyle train` chooses it by default: for pairs if it takes pairs, and else for labels."""
    is_prompted: bool = False
    """Whether it needs no corpus. Its section of settings has `instruction`, `start` and `endpoint`."""
    rehearsal: str = ""
    """A `module:function` that `restyle train` calls first, and which may refuse the settings."""
    keeps: str = ""
    """What a model's folder holds of the training text, beyond its words. Training warns of it."""
    summary: str = ""
    """How it works, in a sentence for the report."""
