"""The rules of a fair comparison, checked against what the runs recorded."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from typing import Any

# A run's `run.json`.
Record = Mapping[str, Any]
# A system's label, and its record for each seed. All systems have the same seeds, in one order.
Recorded = tuple[str, Sequence[Record]]

# Budgets within this share of each other count as equal, since batches come in whole sizes.
BUDGET_TOLERANCE = 0.01


def objections(systems: Sequence[Recorded]) -> list[str]:
    """Each way in which comparing these systems is unfair, as a clause. It is empty for a fair comparison."""
    seeds = [
        runs
        for runs in zip(*(records for _, records in systems), strict=True)
        # A claim may compare the two directions of one run.
        if any(each != runs[0] for each in runs)
    ]
    found = [*_missed_thresholds(systems), *_other_thresholds(systems), *_other_budgets(seeds)]
    for runs in seeds:
        found += [*_other_processors(runs), *_other_starts(runs)]
    return list(dict.fromkeys(found))


def _missed_thresholds(systems: Sequence[Recorded]) -> Iterable[str]:
    missed = [
        label
        for label, records in systems
        if not all(each["selection"]["reached_threshold"] for each in records)
    ]
    if missed:
        yield f"{', '.join(dict.fromkeys(missed))} missed the threshold"


def _other_thresholds(systems: Sequence[Recorded]) -> Iterable[str]:
    thresholds = {each["settings"]["selection"]["threshold"] for _, records in systems for each in records}
    if len(thresholds) > 1:
        yield f"the thresholds differ ({min(thresholds):g} to {max(thresholds):g})"


def _other_budgets(seeds: Sequence[Sequence[Record]]) -> Iterable[str]:
    """A run that learns from the source alone has no budget to compare. One range covers all seeds."""
    unequal = []
    for runs in seeds:
        learners = [each for each in runs if each["train_sentences"]]
        if len(learners) < 2 or all(each["selection"].get("levelled_off") for each in learners):
            continue
        read = [each["target_sentences_read"] for each in learners if each.get("target_sentences_read")]
        if len(read) < len(learners):
            yield "not every run recorded the target sentences that it read"
        elif max(read) > (1 + BUDGET_TOLERANCE) * min(read):
            unequal += read
    if unequal:
        yield f"the runs read from {min(unequal):,} to {max(unequal):,} target sentences"


def _other_processors(runs: Sequence[Record]) -> Iterable[str]:
    if len({(each["hardware"]["processor"], each["hardware"]["precision"]) for each in runs}) > 1:
        yield "the runs of one seed come from different processors"


def _other_starts(runs: Sequence[Record]) -> Iterable[str]:
    """Runs with different sources can share only what was learnt from the target."""
    for first, second in combinations(runs, 2):
        ours, theirs = first.get("shared_jobs", {}), second.get("shared_jobs", {})
        same_source = first["run"]["source"] == second["run"]["source"]
        for job in sorted(ours.keys() & theirs.keys()):
            if ours[job] != theirs[job] and (same_source or job.startswith("target")):
                yield f"the runs of one seed do not share their {job}"
