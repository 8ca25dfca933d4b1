"""The rules of a fair comparison, checked against what the runs recorded.

Methods that share a protocol, as the DAST family does, must keep to it. Any other method trains by its own
recipe. A missed threshold is a result, and another processor is noise, like another seed.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from restyle.methods import registration

# A run's `run.json`.
Record = Mapping[str, Any]
# A system's label, and its record for each seed.
Recorded = tuple[str, Sequence[Record]]

# Budgets within this share of each other count as equal, since batches come in whole sizes.
BUDGET_TOLERANCE = 0.01


def objections(systems: Sequence[Recorded]) -> list[str]:
    """Each way in which these systems are outside their protocol, as a clause. Empty: a fair comparison."""
    records = [record for _, own in systems for record in own]
    protocols = [_protocol(record) for record in records]
    bound = [record for record, protocol in zip(records, protocols, strict=True) if protocol]
    return [*_other_rules(protocols), *_other_budgets(bound)]


def below_threshold(systems: Sequence[Recorded]) -> list[str]:
    """The labels of those that missed their threshold in some seed."""
    missed = [
        label
        for label, records in systems
        if not all(record["selection"]["reached_threshold"] for record in records)
    ]
    return list(dict.fromkeys(missed))


def _protocol(record: Record) -> dict[str, str]:
    kind = registration(record["run"]["method"]).settings
    return kind.parse(record["settings"], f"settings of a run of {record['run']['method']}").protocol()


def _other_rules(protocols: Sequence[Mapping[str, str]]) -> Iterable[str]:
    values: dict[str, set[str]] = {}
    for protocol in protocols:
        for rule, value in protocol.items():
            values.setdefault(rule, set()).add(value)
    for rule, found in values.items():
        if len(found) > 1:
            yield f"the {rule} differs ({' and '.join(sorted(found))})"


def _other_budgets(records: Sequence[Record]) -> Iterable[str]:
    """A run that learns from the source alone has no budget to compare."""
    learners = [record for record in records if record["train_sentences"]]
    # A claim may compare the two directions of one run.
    if all(record == learners[0] for record in learners):
        return
    read = [record.get("target_sentences_read") or 0 for record in learners]
    if not all(read):
        yield "not every run recorded the target sentences that it read"
    elif max(read) > (1 + BUDGET_TOLERANCE) * min(read):
        yield f"the runs read from {min(read):,} to {max(read):,} target sentences"
