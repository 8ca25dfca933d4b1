"""Several systems on one test set, as `restyle compare` scores them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from restyle.api.compare.entries import ALL, Entry, measure
from restyle.api.score.inputs import Lines, read_file
from restyle.api.score.request import Options, Ready, make_ready
from restyle.errors import RestyleError
from restyle.experiment.run import COPY, COPY_LABEL

# The shares of the training data at which the papers' tables compare systems.
FRACTIONS = (1, 0.01)


def compare_files(
    outputs: Sequence[Path],
    *,
    test_set: str | None,
    first: str | None,
    fractions: Sequence[float],
    others: Sequence[str],
    sources: Path | None,
    references: Sequence[Path],
    to: str | Lines | None,
    encoding: str,
    options: Options,
) -> list[Entry]:
    """The user's systems come first, in their order."""
    systems = [read_file(path, encoding) for path in outputs]
    # What holds for all systems is said once.
    options = replace(options, say=cache(options.say))
    if test_set and not (sources or references or to or options.complete_references):
        from restyle.api.compare.shipped_test_set import on_shipped_test_set

        return on_shipped_test_set(systems, test_set, first, fractions or FRACTIONS, others, options)
    if sources and not (test_set or first or fractions or {*others} - {ALL, COPY}):
        inputs, *rewrites = (read_file(path, encoding) for path in (sources, *references))
        return _on_own_test_set(systems, inputs, rewrites, to, options)
    raise RestyleError(
        "Give either --test-set, which may have --first, --fraction and --with, "
        "or --sources, which may have --references, --complete-references, --to and --to-file."
    )


def _on_own_test_set(
    systems: Sequence[Lines],
    sources: Lines,
    references: Sequence[Lines],
    to: str | Lines | None,
    options: Options,
) -> list[Entry]:
    ready = make_ready(systems, sources, references, to, options)
    entries = [measure(each.name, each.name, found) for each, found in zip(systems, ready, strict=True)]
    scorer, scored = ready[0]
    copy = Ready(scorer, scorer.read(scored.sources, scored.sources, scored.references, scored.to))
    return [*entries, measure(COPY, COPY_LABEL, copy, competes=False)]


def labelled(entries: Sequence[Entry], labels: Sequence[str]) -> list[Entry]:
    """With these labels for the first."""
    renamed = (replace(entry, label=label) for entry, label in zip(entries, labels, strict=False))
    return [*renamed, *entries[len(labels) :]]
