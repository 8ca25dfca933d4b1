"""The systems that a user's are compared with: the copy, released outputs and our stored runs."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from restyle.api.compare.cache import Cache
from restyle.api.compare.entries import ALL
from restyle.data.corpus import Dataset
from restyle.errors import RestyleError
from restyle.experiment.run import COPY, COPY_LABEL, PUBLISHED, Run, percent
from restyle.experiment.study import run_of_release
from restyle.methods import registration
from restyle.planning.layout import Layout
from restyle.stages.outputs import released_outputs, requests
from restyle.stages.stored_runs import kept_outputs
from restyle.storage.fingerprints import PACKAGE


class Baseline(NamedTuple):
    run: Run
    label: str
    outputs: list[str]
    steps: str = ""
    """What was done to its file's text, for the signature."""
    is_reference: bool = False

    @property
    def name(self) -> str:
        """Such as `published:dast`, or `published:dast@1%` if it learnt from less than all the data."""
        share = "" if self.run.fraction in (None, 1) else f"@{percent(self.run.fraction or 1)}%"
        return self.run.method + share


def checkout() -> Path:
    """The folder that may hold `results/reference`: that of the code, or else the working directory."""
    return PACKAGE.parents[1] if (PACKAGE.parents[1] / "results/reference").is_dir() else Path.cwd()


def _baselines(cache: Cache, dataset: Dataset, fractions: Sequence[float]) -> Iterator[Baseline]:
    yield Baseline(Run(method=COPY, target=cache.name), COPY_LABEL, requests(dataset)[0])
    for fraction in dict.fromkeys(fractions):
        yield from _released(cache, dataset, fraction)
        yield from _stored(cache, dataset, fraction)


def chosen(
    cache: Cache, dataset: Dataset, names: Sequence[str], fractions: Sequence[float]
) -> list[Baseline]:
    """Without names, all at these fractions. Otherwise the copy and those named, whatever their fraction."""
    if not names or ALL in names:
        return list(_baselines(cache, dataset, fractions))
    releases, runs = cache.experiment.datasets[cache.name].published, cache.experiment.runs()
    every = [*(each.fraction for each in releases), *(run.fraction or 1 for run in runs)]
    named = [each for each in every if any(name.endswith(f"@{percent(each)}%") for name in names)]
    known = {each.name: each for each in _baselines(cache, dataset, [*fractions, 1, *named])}
    found = [next((key for key in (name, PUBLISHED + name) if key in known), name) for name in (COPY, *names)]
    if unknown := [name for name in found if name not in known]:
        raise RestyleError(f"--with: '{unknown[0]}' is not one of {ALL}, {', '.join(known)}.")
    return [known[name] for name in dict.fromkeys(found)]


def _label(label: str, fraction: float, origin: str) -> str:
    return f"{label}{'' if fraction == 1 else f' {percent(fraction)}%'}, {origin}"


def _released(cache: Cache, dataset: Dataset, fraction: float) -> Iterator[Baseline]:
    for release in cache.experiment.datasets[cache.name].published:
        if release.fraction == fraction:
            with cache.inside(release.parts):
                outputs, steps = released_outputs(release, dataset)
            label = _label(release.label, fraction, "released")
            yield Baseline(run_of_release(release, cache.name), label, outputs, steps, release.is_reference)


def _stored(cache: Cache, dataset: Dataset, fraction: float) -> Iterator[Baseline]:
    """Each method's first run, without variants."""
    layout, seen = Layout(cache.experiment.name), set()
    for run in cache.experiment.runs():
        kept = checkout() / layout.kept(run.name)
        wanted = (run.target, run.fraction, run.variant) == (cache.name, fraction, "")
        if wanted and run.method not in seen and kept.is_dir():
            seen.add(run.method)
            label = _label(registration(run.method).label, fraction, "restyle's run")
            yield Baseline(run, label, kept_outputs(kept, dataset))
