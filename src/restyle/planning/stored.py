"""Which of an experiment's scores are committed, and the plan of the tables that are made from them."""

from collections import defaultdict
from pathlib import Path

from restyle.errors import RestyleError
from restyle.experiment.printed import Printed
from restyle.experiment.run import COPY
from restyle.metrics import metric
from restyle.planning.jobs import Jobs
from restyle.planning.plans import ShownMetrics, StoredPlan, StoredStudy
from restyle.planning.tables import study_plan


def shown_metrics(jobs: Jobs) -> ShownMetrics:
    """List the metrics whose scores for each sentence are committed with a row: those of its studies."""
    by_row: dict[str, list[str]] = defaultdict(list)
    for study in jobs.experiment.studies.values():
        for name in jobs.available(study):
            by_row[name] += study.needed()
    return ShownMetrics(by_row={name: sorted(set(each)) for name, each in by_row.items()})


def stored_scores(jobs: Jobs) -> str:
    path = f"{jobs.layout.reference}/scores.csv"
    if not Path(path).is_file():
        raise RestyleError(
            f"There is no {path}. The target stored_tables needs a clone of restyle as the working folder, "
            "and the `name` of an experiment with committed scores, as in `--configfile config/cpu.yaml`."
        )
    return path


def stored_plan(jobs: Jobs, printed: Printed) -> StoredPlan:
    experiment = jobs.experiment
    usable = {name for name in jobs.rows if _stands_for(jobs, name)}
    studies = [
        StoredStudy(
            plan=study_plan(experiment, name, printed),
            figures=experiment.figures(study),
            has_departures=study.departures == "table",
            runs={
                run.name: [each for each in study.shown() if _applies(jobs, run.name, each)]
                for run in experiment.rows(study)
                if run.name in usable
            },
        )
        for name, study in experiment.studies.items()
    ]
    return StoredPlan(reference=jobs.layout.reference, studies=studies)


def _stands_for(jobs: Jobs, name: str) -> bool:
    """Tell whether a committed row of this name would be of the configured run, and not just its namesake."""
    run = jobs.rows[name]
    if run.method == COPY or name in jobs.releases:
        is_own = name in jobs.releases and jobs.releases[name].own
        return not is_own and run.target not in jobs.experiment.corpora
    return jobs.is_kept(name)


def _applies(jobs: Jobs, name: str, metric_name: str) -> bool:
    """Tell whether the workflow could score a row by a metric."""
    entry = jobs.experiment.datasets[jobs.rows[name].target]
    has = {
        "references": entry.references,
        "all_references": entry.all_references,
        "people": entry.rated_by_people,
        "domain": "domain" in jobs.judges(name),
    }
    return all(has.get(need, True) for need in metric(metric_name).needs)
