"""Narrowing a plan to what its targets need.

A row is scored by all the judges that any study of its corpus needs, unless only studies were asked for. It
then gets those of their metrics, and keeps those that have scored it before, so that no table loses a column.
"""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from restyle.experiment.study import figure_name
from restyle.metrics import metric
from restyle.planning.jobs import Jobs
from restyle.planning.provenance import Provenance

PAPER_TABLES = "paper_tables"


def studies_of(jobs: Jobs, target: str) -> list[str] | None:
    """List the studies that a target of the workflow asks for, or return None if it is of another kind."""
    studies, at = jobs.experiment.studies, jobs.layout
    if target == PAPER_TABLES:
        return [name for name, study in studies.items() if study.in_paper]
    for name, study in studies.items():
        files = [*at.tables(name), *at.tables(f"{name}_departures"), *at.samples(name)]
        files += [path for kind in study.figures() for path in at.figures(figure_name(name, kind))]
        if target == name or str(Path(target)) in files:
            return [name]
    return None


def asked_studies(jobs: Jobs, targets: Iterable[str]) -> list[str] | None:
    """List the studies that these targets ask for, or return None if they may need any score."""
    found = [studies_of(jobs, target) for target in targets]
    if not found or None in found:
        return None
    return list(dict.fromkeys(name for studies in found for name in studies or ()))


def needs_by_row(jobs: Jobs, studies: Iterable[str]) -> dict[str, set[str]]:
    """Name what the metrics of these studies need to score each of their rows."""
    needs: dict[str, set[str]] = defaultdict(set)
    for study in (jobs.experiment.studies[name] for name in studies):
        # The style judge checks every run on dev, and the report marks each output with it.
        own = {"style", *(need.rpartition(".")[2] for name in study.needed() for need in metric(name).needs)}
        for row in jobs.available(study):
            needs[row] |= own
    return needs


def narrow(provenance: Provenance, studies: Iterable[str]) -> None:
    """Leave out of the plan each judge and prediction that these studies do not need."""
    jobs = provenance.jobs
    needs = needs_by_row(jobs, studies)
    left_out = {}
    for name in jobs.available():
        unneeded = {key: path for key, path in provenance.scorers(name).items() if key not in needs[name]}
        before = provenance.scored_with(name) if unneeded else set()
        left_out[name] = {
            key for key, path in unneeded.items() if not (key in before and _is_ready(provenance, name, path))
        }
    provenance.leave_out(left_out)


def _is_ready(provenance: Provenance, name: str, path: str) -> bool:
    """Tell whether a judge, a row's predictions or a file of references can be used with no further job."""
    jobs = provenance.jobs
    if path in jobs.by_output:
        return not provenance.change(path)
    return Path(path).exists() and (path != jobs.layout.predictions(name) or provenance.has_outputs(name))
