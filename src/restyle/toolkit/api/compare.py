"""`restyle compare`: scoring several systems on one test set, beside the published ones."""

import hashlib
import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from tqdm import tqdm

from restyle.data.corpus import Dataset
from restyle.data.readers import reference_sets
from restyle.errors import RestyleError
from restyle.experiment.run import COPY, COPY_LABEL, PUBLISHED, Run, percent
from restyle.experiment.study import run_of_release
from restyle.methods import registration
from restyle.metrics import metric_modules
from restyle.metrics.declaration import Array
from restyle.metrics.scorer import Scorer, Scores, by_sentence
from restyle.planning.layout import Layout
from restyle.stages.outputs import Sets, read_all_references, references_for, released_outputs, requests
from restyle.stages.stored_runs import kept_outputs
from restyle.storage.fingerprints import PACKAGE, fingerprint
from restyle.toolkit.api.score import (
    Lines,
    Options,
    Ready,
    Texts,
    make_ready,
    open_user_judges,
    read_test_set,
)
from restyle.toolkit.api.shipped_test_set import Cache, shipped_experiment
from restyle.toolkit.api.systems import Outputs, RunFolder, check_seeds, read_systems, texts_on
from restyle.toolkit.files.outputs import Say
from restyle.toolkit.success.predictions import StoredPredictions, checksum

# The value of `--with` that chooses every known system.
ALL = "all"

# The shares of the training data at which the papers' tables compare systems.
FRACTIONS = (1, 0.01)


@dataclass(frozen=True)
class Entry:
    """One system. Each seed has its scores, and the columns of sentences' scores that the bootstrap draws."""

    system: str
    label: str
    scores: list[Scores]
    columns: list[dict[str, Array]]
    competes: bool = True
    """The copy and the human rewrites are there for scale, and are never the best."""
    method: str = ""
    """It is empty for the user's own systems."""

    def by_seed(self, name: str) -> list[float]:
        """List each seed's score. The list is empty if the metric does not apply."""
        return [float(value) for each in self.scores if (value := each.get(name)) is not None]

    def mean(self, name: str) -> float | None:
        return fmean(values) if (values := self.by_seed(name)) else None


class Baseline(NamedTuple):
    """A system to compare the user's with: the copy, released outputs, or one of our stored runs."""

    run: Run
    label: str
    outputs: list[str]
    steps: str = ""
    """What was done to its file's text, for the signature."""
    is_reference: bool = False

    @property
    def name(self) -> str:
        """Name it as `published:dast`, or as `published:dast@1%` if it learnt from a part of the data."""
        share = "" if self.run.fraction in (None, 1) else f"@{percent(self.run.fraction or 1)}%"
        return self.run.method + share


def compare_systems(
    outputs: Sequence[Path | Lines],
    options: Options,
    *,
    seeds: int,
    labels: Sequence[str],
    test_set: str | None,
    first: str | None,
    fractions: Sequence[float],
    others: Sequence[str],
    sources: Path | Lines | None,
    references: Sequence[Path | Lines],
    to: str | Lines | None,
    encoding: str = "utf-8",
) -> list[Entry]:
    """Score the user's systems and their baselines. The user's come first, in their order."""
    # What holds for all systems is said once.
    options = replace(options, say=cache(options.say))
    systems = read_systems(outputs, encoding, options)
    check_seeds(systems, seeds, options.say)
    if labels and len(labels) != len(systems) // seeds:
        raise RestyleError(f"--name has {len(labels)} labels for {len(systems) // seeds} systems.")
    run = next((each for each in systems if isinstance(each, RunFolder)), None)
    is_own = bool(sources or references or to or options.complete_references)
    is_shipped = bool(test_set or fractions or {*others} - {ALL, COPY})
    if test_set and not is_own:
        entries = _on_shipped_test_set(systems, test_set, first, fractions or FRACTIONS, others, options)
    elif sources and not (is_shipped or first):
        inputs, *rewrites = read_test_set([sources, *references], encoding, options.say)
        entries = _on_own_test_set(systems, inputs, rewrites, to, options)
    elif run and not (is_own or is_shipped):
        entries = _on_test_set_of(run, systems, first, options)
    else:
        raise RestyleError(
            "Give either --test-set, which may have --first, --fraction and --with, "
            "or --sources, which may have --references, --complete-references, --to and --to-file. "
            "A run's folder needs neither."
        )
    ours = [_pooled(entries[at : at + seeds], options.say) for at in range(0, len(systems), seeds)]
    if labels:
        ours = [replace(entry, label=label) for entry, label in zip(ours, labels, strict=True)]
    return [*ours, *entries[len(systems) :]]


def _pooled(seeds: Sequence[Entry], say: Say) -> Entry:
    """Make one system of its seeds, under the first one's name."""
    for first, second in combinations(seeds, 2):
        if first.scores == second.scores:
            say(
                f"Warning: {first.system} and {second.system} have the same scores. "
                "If they are one seed given twice, the intervals are too narrow."
            )
    scores, columns = [each.scores[0] for each in seeds], [each.columns[0] for each in seeds]
    return replace(seeds[0], scores=scores, columns=columns)


def _on_own_test_set(
    systems: Sequence[Outputs],
    sources: Lines,
    references: Sequence[Lines],
    to: str | Lines | None,
    options: Options,
) -> list[Entry]:
    files = []
    for each in systems:
        styles, lines = each.styles_and_outputs(sources) if isinstance(each, RunFolder) else (None, each)
        files.append(lines)
        if to is None and options.needs_styles():
            to = styles
    ready = make_ready(files, sources, references, to, options)
    entries = [measure(each.name, each.name, found) for each, found in zip(systems, ready, strict=True)]
    scorer, scored = ready[0]
    copy = Ready(scorer, scorer.read(scored.sources, scored.sources, scored.references, scored.to))
    return [*entries, measure(COPY, COPY_LABEL, copy, competes=False)]


def _on_test_set_of(
    run: RunFolder, systems: Sequence[Outputs], first: str | None, options: Options
) -> list[Entry]:
    """Score the systems with the test set, the references and the style judge of a run's experiment."""
    layout, target = run.experiment(), run.run.target
    dataset, judge = Dataset(Path(layout.data(target))), Path(layout.style_judge(target))
    texts = [texts_on(dataset, each, first, options) for each in systems]
    if not options.judges.get("style"):
        if judge.is_dir():
            options = replace(options, judges={**options.judges, "style": judge})
        else:
            options.say(f"Note: there is no style judge in {judge}. For S-acc, give --judge.")
    further = Path(layout.all_references(target))
    all_references = read_all_references(further if further.is_file() else None)
    return _on_dataset(systems, texts, dataset, all_references, [_copy(dataset)], options)


def _on_shipped_test_set(
    systems: Sequence[Outputs],
    test_set: str,
    first: str | None,
    fractions: Sequence[float],
    names: Sequence[str],
    options: Options,
) -> list[Entry]:
    """Score the user's systems beside the published ones, on a test set that restyle knows."""
    cache = Cache(shipped_experiment(), test_set, options.say)
    dataset, parts = cache.dataset(), cache.experiment.datasets[test_set].all_references
    # The user's files are checked before the judge is trained.
    texts = [texts_on(dataset, each, first, options) for each in systems]
    with cache.inside(parts):
        all_references = reference_sets(parts, dataset.split("test"))
    others = _chosen_baselines(cache, dataset, names, fractions)
    folders = {**options.judges, "style": options.judges.get("style") or cache.judge()}
    options = replace(options, judges=folders)
    return _on_dataset(systems, texts, dataset, all_references, others, options, cache)


def _on_dataset(
    systems: Sequence[Outputs],
    texts: Sequence[Texts],
    dataset: Dataset,
    all_references: Sets,
    others: Sequence[Baseline],
    options: Options,
    cache: Cache | None = None,
) -> list[Entry]:
    """Score the systems' texts and the baselines on a prepared data set's test split."""
    sources, to = requests(dataset)
    wanted = Lines("the test set", to) if options.needs_styles() else None
    judges, to = open_user_judges(options, wanted, sources)
    remembered = cache.remembered if cache else None

    def read(outputs: Sequence[str], scorer: Scorer, is_reference: bool = False) -> Ready:
        references, every = references_for(dataset, all_references, is_reference)
        return Ready(scorer, scorer.read(outputs, sources, references, to, every))

    prepared = dataset.record.get("prepared", {})
    entries = []
    for system, each in zip(systems, texts, strict=True):
        # Human rewrites must not be scored against themselves.
        is_human = isinstance(system, RunFolder) and system.record.get("is_reference", False)
        scorer = Scorer(judges, options.lowercase, each.tokens, prepared | each.prepared)
        ready = read(each.outputs, scorer, is_human)
        entries.append(measure(system.name, system.name, ready, remembered=remembered))
    for baseline in tqdm(others, "scoring the other systems", disable=None, leave=False):
        steps, theirs = {} if baseline.is_reference else dict(prepared), judges
        if baseline.steps:
            steps["outputs"] = baseline.steps
        if cache:
            stored = checkout() / Layout(cache.experiment.name).kept_predictions(baseline.run.name)
            theirs = _with_stored(judges, stored, checksum(baseline.outputs, sources, to), options)
        ready = read(
            baseline.outputs, Scorer(theirs, options.lowercase, prepared=steps), baseline.is_reference
        )
        competes = baseline.run.method != COPY and not baseline.is_reference
        entry = measure(baseline.name, baseline.label, ready, competes, remembered)
        entries.append(replace(entry, method=baseline.run.method))
    return entries


def _with_stored(judges: dict[str, Any], folder: Path, texts_sha256: str, options: Options) -> dict[str, Any]:
    """Use a baseline's stored predictions of success if the checkout has them, which saves minutes."""
    if options.success and not options.lowercase:
        stored = StoredPredictions.current(folder, judges["success"].fingerprint)
        if stored and stored.texts_sha256 == texts_sha256:
            return {**judges, "success": stored}
    return judges


def measure(
    system: str,
    label: str,
    ready: Ready,
    competes: bool = True,
    remembered: Callable[[str, Callable[[], Any]], Any] | None = None,
) -> Entry:
    """Score one system. With a cache's `remembered`, the same texts, judges and code are scored once."""

    def compute() -> tuple[dict[str, list[float]], Scores]:
        columns = {name: list(map(float, values)) for name, values in by_sentence(ready.scored).items()}
        return columns, ready.scorer.scores(ready.scored)

    columns, scores = remembered(_key(ready), compute) if remembered else compute()
    arrays = {name: np.array(values) for name, values in columns.items()}
    return Entry(system, label, [scores], [arrays], competes)


def _key(ready: Ready) -> str:
    scorer, scored = ready
    texts = [scored.outputs, scored.sources, scored.references, scored.all_references, scored.to]
    code = fingerprint(Scorer.__module__, *metric_modules(scorer.judges))
    return hashlib.sha256(json.dumps([texts, scorer.signature(scored), code]).encode()).hexdigest()


def checkout() -> Path:
    """Find the folder that may hold `results/reference`: that of the code, or else the current one."""
    return PACKAGE.parents[1] if (PACKAGE.parents[1] / "results/reference").is_dir() else Path.cwd()


def _copy(dataset: Dataset) -> Baseline:
    return Baseline(Run(method=COPY, target=dataset.record["name"]), COPY_LABEL, requests(dataset)[0])


def _baselines(cache: Cache, dataset: Dataset, fractions: Sequence[float]) -> Iterator[Baseline]:
    yield _copy(dataset)
    for fraction in dict.fromkeys(fractions):
        yield from _released(cache, dataset, fraction)
        yield from _stored(cache, dataset, fraction)


def _chosen_baselines(
    cache: Cache, dataset: Dataset, names: Sequence[str], fractions: Sequence[float]
) -> list[Baseline]:
    """List the copy and the named baselines at any fraction, or without names all at these fractions."""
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
    """Yield each method's first stored run, without variants."""
    layout, seen = Layout(cache.experiment.name), set()
    for run in cache.experiment.runs():
        kept = checkout() / layout.kept(run.name)
        wanted = (run.target, run.fraction, run.variant) == (cache.name, fraction, "")
        if wanted and run.method not in seen and kept.is_dir():
            seen.add(run.method)
            label = _label(registration(run.method).label, fraction, "restyle's run")
            yield Baseline(run, label, kept_outputs(kept, dataset))
