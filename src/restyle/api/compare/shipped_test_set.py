"""A user's systems beside the published ones, on a test set that restyle knows."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from tqdm import tqdm

from restyle.api.compare.baselines import checkout, chosen
from restyle.api.compare.cache import Cache, shipped_experiment
from restyle.api.compare.entries import Entry, measure
from restyle.api.compare.order import in_test_order
from restyle.api.score.inputs import Lines
from restyle.api.score.judges import open_user_judges
from restyle.api.score.request import Options, Ready, tokenised_texts
from restyle.data.rewrites import reference_sets
from restyle.experiment.run import COPY
from restyle.metrics.scorer import Scorer
from restyle.metrics.success.stored import Stored, checksum
from restyle.planning.layout import Layout
from restyle.stages.human_rewrites import references_for
from restyle.stages.outputs import requests


def on_shipped_test_set(
    systems: Sequence[Lines],
    test_set: str,
    first: str | None,
    fractions: Sequence[float],
    names: Sequence[str],
    options: Options,
) -> list[Entry]:
    cache = Cache(shipped_experiment(), test_set, options.say)
    dataset, parts = cache.dataset(), cache.experiment.datasets[test_set].all_references
    test, (sources, to) = dataset.split("test"), requests(dataset)
    # The user's files are checked before the judge is trained.
    ordered = [in_test_order(each, test, first, options.say) for each in systems]
    texts = [tokenised_texts(each, Lines("the test set", sources), [], options) for each in ordered]
    with cache.inside(parts):
        all_references = reference_sets(parts, test)
    others = chosen(cache, dataset, names, fractions)
    folders = {**options.judges, "style": options.judges.get("style") or cache.judge()}
    judges, to = open_user_judges(folders, Lines("the test set", to), sources, options.success, options.say)

    def read(outputs: Sequence[str], scorer: Scorer, is_reference: bool = False) -> Ready:
        references, every = references_for(dataset, all_references, is_reference)
        return Ready(scorer, scorer.read(outputs, sources, references, to, every))

    prepared = dataset.record.get("prepared", {})
    entries = []
    for system, each in zip(systems, texts, strict=True):
        ready = read(each.outputs, Scorer(judges, options.lowercase, each.tokens, prepared | each.prepared))
        entries.append(measure(system.name, system.name, ready, remembered=cache.remembered))
    for baseline in tqdm(others, "scoring the other systems", disable=None, leave=False):
        stored = checkout() / Layout(cache.experiment.name).kept_predictions(baseline.run.name)
        steps = {} if baseline.is_reference else dict(prepared)
        if baseline.steps:
            steps["outputs"] = baseline.steps
        theirs = _with_stored(judges, stored, checksum(baseline.outputs, sources, to), options)
        ready = read(
            baseline.outputs, Scorer(theirs, options.lowercase, prepared=steps), baseline.is_reference
        )
        competes = baseline.run.method != COPY and not baseline.is_reference
        entry = measure(baseline.name, baseline.label, ready, competes, cache.remembered)
        entries.append(replace(entry, method=baseline.run.method))
    return entries


def _with_stored(
    judges: Mapping[str, Any], folder: Path, texts_sha256: str, options: Options
) -> Mapping[str, Any]:
    """A checkout has the predictions of success for most baselines, which saves minutes for each."""
    if options.success and not options.lowercase:
        stored = Stored.current(folder, judges["success"].fingerprint)
        if stored and stored.texts_sha256 == texts_sha256:
            return {**judges, "success": stored}
    return judges
