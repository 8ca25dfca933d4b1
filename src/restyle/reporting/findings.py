"""A study's result in plain words: which system leads, by how much, and whether that is beyond noise."""

import math
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any

from restyle.experiment.run import COPY, PUBLISHED, Run
from restyle.metrics import metric
from restyle.metrics.intervals import System, compare, scores
from restyle.planning.plans import ReportPlan, Section
from restyle.reporting.claims import BUDGET_TOLERANCE, below_threshold, objections
from restyle.reporting.collect import read_system, system_label
from restyle.storage.files import read_record

# These weigh style and content together, so that no system leads by giving one of them up.
DECIDING_METRICS = ("g_score", "overall", "success")


@dataclass(frozen=True)
class Finding:
    data: str
    """What the systems were trained and tested on."""
    leads: dict[str, str]
    """A sentence on who leads, for each metric that decides."""
    cautions: list[str]
    leaders: list[Run]
    """The first seed of the two best systems."""


@dataclass(frozen=True)
class _Entrant:
    label: str
    runs: list[Run]
    system: System
    records: list[dict[str, Any]]
    """Each seed's `run.json`. The copy and released outputs have no training to record."""

    def sentences_read(self) -> int | None:
        """Average the target sentences that the seeds read in training, if all recorded them."""
        counts: list[Any] = [record.get("target_sentences_read") for record in self.records]
        return round(mean(counts)) if counts and None not in counts else None

    def score(self, name: str) -> float:
        return float(scores(name, self.system)[0])


def findings(report: ReportPlan, section: Section) -> list[Finding]:
    """Name the leader on each target and fraction. Released outputs compete only where we ran nothing."""
    runs = {row.run.name: row.run for row in report.plan.rows}
    groups: dict[tuple[str, float | None, str], dict[Run, list[Run]]] = defaultdict(lambda: defaultdict(list))
    for name, direction in section.entrants.items():
        run = runs[name]
        groups[run.target, run.fraction, direction][run.without_seed()].append(run)
    missing = [runs[name].without_seed() for name in section.missing]
    found, targets = [], [target for target, _, _ in groups]
    # As in the table, the most data comes first.
    order = sorted(groups, key=lambda key: (targets.index(key[0]), -(key[1] or 1)))
    for target, fraction, direction in order:
        systems = groups[target, fraction, direction]
        data = report.plan.data_label(target, fraction)
        data += "" if direction == "both" else f", to {direction}"
        unmade = [each for each in missing if (each.target, each.fraction) == (target, fraction)]
        rivals = list(dict.fromkeys([*systems, *unmade]))
        entrants = [_entrant(report, own, direction, rivals) for own in systems.values()]
        copy = _entrant(report, [Run(method=COPY, target=target)], direction, [])
        if finding := _finding(report, data, entrants, copy, section.metrics):
            if absent := [_label(report, each, rivals) for each in rivals if each not in systems]:
                finding.cautions.append(f"Not run, and so not compared: {', '.join(absent)}.")
            found.append(finding)
    return found


def _label(report: ReportPlan, run: Run, rivals: list[Run]) -> str:
    has_several_sources = len({each.source for each in rivals if each.source}) > 1
    return system_label(report.plan, run.method, run.variant, run.source if has_several_sources else "")


def _entrant(report: ReportPlan, runs: list[Run], direction: str, rivals: list[Run]) -> _Entrant:
    trained = [run for run in runs if run.method != COPY and not run.method.startswith(PUBLISHED)]
    records = [read_record(Path(report.folders[run.name]) / "run.json", "run") for run in trained]
    return _Entrant(_label(report, runs[0], rivals), runs, _system(report, runs, direction), records)


def _system(report: ReportPlan, runs: list[Run], direction: str) -> System:
    return read_system(tuple(report.folders[run.name] for run in runs), direction)


def _lenders(report: ReportPlan, target: str, direction: str) -> list[System]:
    """Find the systems of any study that have several seeds on this target, to lend their variance."""
    seeds: dict[Run, list[Run]] = defaultdict(list)
    for run in report.plan.runs():
        if run.target == target and run.name in report.folders:
            seeds[run.without_seed()].append(run)
    return [_system(report, runs, direction) for runs in seeds.values() if len(runs) > 1]


def _finding(
    report: ReportPlan, data: str, entrants: list[_Entrant], copy: _Entrant, shown: list[str]
) -> Finding | None:
    usable = [
        name for name in shown if metric(name).better and all(each.system.has(name) for each in entrants)
    ]
    if not (names := [name for name in DECIDING_METRICS if name in usable][:2] or usable[:1]):
        return None
    ranked = _ranked(names[0], entrants)
    lenders = _lenders(report, copy.runs[0].target, copy.system.sentences)
    leads = {name: _lead(name, _ranked(name, entrants), lenders) for name in names}
    if copy.system.has(names[0]) and _ranked(names[0], [ranked[0], copy])[0] is copy:
        leads[names[0]] += " Copying the input scores better still."
    cautions = _cautions([_ranked(name, entrants)[:2] for name in names]) if len(ranked) > 1 else []
    if "g_score" in names and not copy.system.has("hbleu"):
        cautions.append("There are no human rewrites, so the G-score's BLEU is against the input.")
    return Finding(data, leads, cautions, [each.runs[0] for each in ranked[:2]])


def _ranked(name: str, entrants: list[_Entrant]) -> list[_Entrant]:
    return sorted(entrants, key=lambda each: each.score(name), reverse=metric(name).better == "higher")


def _lead(name: str, ranked: list[_Entrant], lenders: list[System]) -> str:
    label, form, leader = metric(name).label, f"z.{metric(name).decimals}f", ranked[0]
    if len(ranked) == 1:
        return f"{leader.label} is the only system here, with {leader.score(name):{form}} in {label}."
    margin = compare(name, [each.system for each in ranked], lenders)
    rival = ranked[margin.rival]
    lead = (
        f"{leader.label} leads in {label} with {leader.score(name):{form}}, which is {margin.lead:{form}} "
        f"ahead of {rival.label}{_unequal_reading(leader, rival)}."
    )
    if math.isinf(margin.low):
        return f"{lead} Whether the lead is beyond noise cannot be told without a second seed."
    verdict = "beyond noise" if margin.verdict == "holds" else "within noise"
    return f"{lead} The lead is {verdict} (95% interval: {margin.low:{form}} to {margin.high:{form}})."


def _unequal_reading(leader: _Entrant, rival: _Entrant) -> str:
    """Say in a clause how much target text each read, if that is known to differ."""
    ours, theirs = leader.sentences_read(), rival.sentences_read()
    if ours is None or theirs is None or max(ours, theirs) <= (1 + BUDGET_TOLERANCE) * min(ours, theirs):
        return ""
    link = "but it read more" if ours > theirs else "although it read fewer"
    return f", {link} target sentences in training ({ours:,} against {theirs:,})"


def _cautions(pairs: list[list[_Entrant]]) -> list[str]:
    """List the reasons to doubt the comparison of each leader with its runner-up."""
    pairs = [pair for pair in pairs if all(each.records for each in pair)]
    named, found = {each.label: each for pair in pairs for each in pair}, []
    if missed := below_threshold([(label, each.records) for label, each in named.items()]):
        found.append(f"{' and '.join(missed)} missed the threshold on dev.")
    if unknown := [label for label, each in named.items() if each.sentences_read() is None]:
        found.append(f"The target sentences read in training are not recorded for {' and '.join(unknown)}.")
    for first, second in pairs:
        if reasons := objections([(each.label, each.records) for each in (first, second)]):
            found.append(f"Comparing {first.label} with {second.label} may be unfair: {'; '.join(reasons)}.")
    return list(dict.fromkeys(found))
