"""How a study's runs depart from their papers."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from restyle.experiment.run import Run, percent
from restyle.methods import registration
from restyle.methods.settings import MethodSettings

EVERY_RUN = "All our runs"


def departures(settings: Mapping[Run, MethodSettings], labels: Mapping[str, str]) -> dict[str, list[str]]:
    """Each departure once, under a description of the runs that have it. `labels` are the data sets'."""
    applies: dict[str, list[Run]] = defaultdict(list)
    for run, each in settings.items():
        for phrase in each.departures():
            applies[phrase].append(run)
    grouped: dict[str, list[str]] = defaultdict(list)
    for phrase, some in applies.items():
        grouped[_describe(some, list(settings), labels)].append(phrase)
    return dict(grouped)


def _fractions(runs: Iterable[Run], method: str, variant: str) -> dict[str, set[float]]:
    """The fractions of each target at which a system is among the runs."""
    found = defaultdict(set)
    for run in runs:
        if (run.method, run.variant) == (method, variant):
            found[run.target].add(run.fraction or 0)
    return found


def _describe(some: list[Run], runs: list[Run], labels: Mapping[str, str]) -> str:
    if len(some) == len(runs):
        return EVERY_RUN
    names_by_place = defaultdict(list)
    for method, variant in dict.fromkeys((run.method, run.variant) for run in some):
        place = _where(_fractions(some, method, variant), _fractions(runs, method, variant), labels)
        names_by_place[place].append(f"{registration(method).label} {variant}".strip())
    return "; ".join(", ".join(names) + place for place, names in names_by_place.items())


def _where(own: dict[str, set[float]], every: dict[str, set[float]], labels: Mapping[str, str]) -> str:
    """Such as " on Yelp at 1% and on Amazon". It is empty if `own` is all that there is."""
    if own == every:
        return ""
    at = {target: f" at {', '.join(map(percent, sorted(each)))}%" for target, each in own.items()}
    if own.keys() == every.keys() and len(set(at.values())) == 1:
        return next(iter(at.values()))
    return " and".join(
        f" on {labels[target]}" + ("" if own[target] == every[target] else at[target]) for target in own
    )
