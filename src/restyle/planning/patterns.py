"""Regular expressions for Snakemake's wildcard constraints."""

import re
from collections import defaultdict
from collections.abc import Iterable


def one_of(names: Iterable[object]) -> str:
    """A pattern for just these names.

    Snakemake reads a constraint again for every file of every job, so a list of all runs would make planning
    quadratic. Runs are mostly products of their parts, and the pattern names each part only a few times.
    """
    return _factored({str(name) for name in names}) or "(?!)"


def _factored(names: set[str]) -> str:
    """Beginnings up to an underscore are grouped if the same endings follow them."""
    endings: dict[str, set[str]] = defaultdict(set)
    whole = []
    for name in sorted(names):
        beginning, underscore, ending = name.partition("_")
        if underscore:
            endings[beginning].add(ending)
        else:
            whole.append(re.escape(name))
    beginnings: dict[frozenset[str], list[str]] = defaultdict(list)
    for beginning, own in endings.items():
        beginnings[frozenset(own)].append(re.escape(beginning))
    groups = [f"(?:{'|'.join(each)})_(?:{_factored(set(own))})" for own, each in beginnings.items()]
    return "|".join(groups + whole)
