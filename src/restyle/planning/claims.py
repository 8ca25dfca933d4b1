"""Which of an experiment's runs bear on each claim of the papers."""

from collections import defaultdict
from itertools import product

from restyle.experiment.experiment import Experiment
from restyle.experiment.printed import Printed, Side
from restyle.experiment.run import PUBLISHED, Run, percent
from restyle.methods import method_names, registration
from restyle.metrics import metric_names
from restyle.planning.jobs import Jobs
from restyle.planning.plans import ClaimPlan, Comparison, Contender
from restyle.planning.tables import data_notes
from restyle.storage.results import SENTENCES


def claim_plan(jobs: Jobs, printed: Printed) -> ClaimPlan:
    """A case is left out unless the experiment has all its systems."""
    experiment, rows, used, left_out = jobs.experiment, [], [], 0
    systems: dict[Run, list[Run]] = defaultdict(list)
    for run in experiment.runs():
        systems[run.without_seed()].append(run)
    for claim in printed.claims:
        if not claim.metrics:
            rows.append(Comparison(claim=claim.text, where=claim.where))
        for case, metric in product(claim.cases, claim.metrics):
            sides = [_filled(side, case) for side in (claim.of, *claim.over)]
            found = _find(sides, list(systems))
            if not found or metric not in metric_names():
                left_out += 1
                continue
            used += found
            several = len({system.source for system in found} - {""}) > 1
            contenders = [
                _contender(
                    jobs,
                    systems[system],
                    side,
                    printed.beside(system, side.direction or "both").get(metric),
                    several,
                )
                for system, side in zip(found, sides, strict=True)
            ]
            data = f"{experiment.datasets[found[0].target].label} {percent(found[0].fraction or 1)}%"
            data += f", to {case.direction}" if case.direction else ""
            first_seeds = [systems[system][0] for system in found]
            rows.append(
                Comparison(
                    claim=claim.text,
                    where=claim.where,
                    data=data,
                    metric=metric,
                    judged_by=_judged_by(experiment, first_seeds, metric),
                    contenders=contenders,
                    stand_ins=_stand_ins(experiment, found),
                    reduced=_reduced(experiment, first_seeds, sides[0]),
                )
            )
    notes = []
    if left_out:
        notes.append(
            f"{left_out} comparisons are left out, because this experiment does not have their runs."
        )
    pools = " ".join(data_notes(experiment, used))
    return ClaimPlan(rows=rows if used else [], notes=[*notes, *filter(None, [pools])])


def claim_inputs(plan: ClaimPlan) -> list[str]:
    contenders = [each for row in plan.rows for each in row.contenders]
    folders = [folder for each in contenders for folder in (*each.folders.values(), each.released) if folder]
    return [f"{folder}/{name}" for folder in dict.fromkeys(folders) for name in (SENTENCES, "run.json")]


def _stand_ins(experiment: Experiment, runs: list[Run]) -> list[str]:
    """The labels of the corpora that take the place of the paper's, such as a user's own called yelp."""
    names = dict.fromkeys(name for run in runs for name in (run.target, run.source) if name)
    return [
        experiment.datasets[name].label
        for name in names
        if experiment.datasets[name].stands_in_for or name in experiment.corpora
    ]


def _judged_by(experiment: Experiment, runs: list[Run], metric: str) -> str | None:
    deciding = {experiment.settings(run).judged_by(metric) for run in runs}
    return None if metric in deciding else min(deciding)


def _reduced(experiment: Experiment, runs: list[Run], side: Side) -> bool:
    other_split = runs[0].target != side.wanted()["target"][0]
    widths = filter(None, (experiment.settings(run).network_widths() for run in runs))
    return other_split or bool(data_notes(experiment, runs)) or any(ours < theirs for ours, theirs in widths)


def _released(jobs: Jobs, run: Run) -> str | None:
    """The folder of the outputs behind the paper's figures for this system."""
    name = run.model_copy(update={"method": PUBLISHED + run.method, "seed": None}).name
    return jobs.layout.run(name) if name in jobs.releases and jobs.releases[name].in_paper else None


def _filled(side: Side, case: Side) -> Side:
    filled = Side.model_validate(
        {"variant": ""} | case.model_dump(exclude_none=True) | side.model_dump(exclude_none=True)
    )
    if filled.method in method_names() and not registration(str(filled.method)).uses_source:
        return filled.model_copy(update={"source": ""})
    return filled


def _find(sides: list[Side], systems: list[Run]) -> list[Run]:
    """A system for each side, all on one target; else none. Stand-ins come last."""
    for target in sides[0].wanted()["target"]:
        matches = [[run for run in systems if run.target == target and side(run)] for side in sides]
        if all(matches):
            orders = (side.wanted()["source"] for side in sides)
            return [
                next(run for name in order for run in runs if run.source == name)
                for order, runs in zip(orders, matches, strict=True)
            ]
    return []


def _contender(
    jobs: Jobs, seeds: list[Run], side: Side, printed: float | None, name_source: bool
) -> Contender:
    run = seeds[0]
    details = [run.variant, jobs.experiment.datasets[run.source].label if run.source and name_source else ""]
    shown = ", ".join(filter(None, details))
    return Contender(
        label=registration(run.method).label + (f" ({shown})" if shown else ""),
        direction=side.direction or "both",
        folders={
            each.seed or 0: jobs.layout.run(each.name)
            for each in seeds
            if jobs.routes[each.name] != "missing"
        },
        printed=printed,
        released=_released(jobs, run),
    )
