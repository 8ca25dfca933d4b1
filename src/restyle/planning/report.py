"""What the HTML report shows."""

from collections.abc import Mapping

from restyle.experiment.printed import Printed
from restyle.experiment.run import COPY
from restyle.experiment.study import Study
from restyle.planning.jobs import Jobs
from restyle.planning.plans import Plan, ReportPlan, Row, Section
from restyle.planning.tables import study_plan


def report_plan(jobs: Jobs, printed: Printed, sections: Mapping[str, list[str]]) -> ReportPlan:
    experiment, layout = jobs.experiment, jobs.layout
    plans = [study_plan(experiment, study, printed) for study in experiment.studies.values()]
    targets = {run.target for run in jobs.rows.values()}
    everything = Plan(
        title=f"restyle: {experiment.name}",
        metrics=["s_acc", "hbleu", "self_bleu"],
        curves=[],
        rows=[Row(run=run) for run in jobs.rows.values()],
        labels={key: label for plan in plans for key, label in plan.labels.items()},
        data_labels={key: label for plan in plans for key, label in plan.data_labels.items()},
        styles={key: styles for plan in plans for key, styles in plan.styles.items()},
        data={name: layout.data(name) for name in sorted(targets) if experiment.datasets[name].references},
        paper_sizes={},
        notes=[],
        variants={key: variants for plan in plans for key, variants in plan.variants.items()},
        released=list(dict.fromkeys(name for plan in plans for name in plan.released)),
    )
    references = [name for name, release in jobs.releases.items() if release.is_reference]
    return ReportPlan(
        plan=everything,
        shown=next(iter(experiment.studies.values())).metrics,
        scores=layout.file("scores.csv"),
        folders={name: layout.run(name) for name in jobs.available()},
        sections=[_section(jobs, name, files) for name, files in sections.items()],
        unranked=[COPY, *sorted({jobs.rows[name].method for name in references})],
    )


def _section(jobs: Jobs, name: str, files: list[str]) -> Section:
    if not (study := jobs.experiment.studies.get(name)):
        return Section(name=name, files=files)
    missing = [run.name for run in jobs.experiment.rows(study) if jobs.routes[run.name] == "missing"]
    entrants = _entrants(jobs, study)
    return Section(name=name, files=files, metrics=study.metrics, entrants=entrants, missing=missing)


def _entrants(jobs: Jobs, study: Study) -> dict[str, str]:
    """Our runs and the user's outputs. Released outputs compete only in a study that has none of those."""
    names = [name for name in jobs.available(study) if jobs.rows[name].method != COPY]
    own = [name for name in names if name not in jobs.releases or jobs.releases[name].own]
    entrants = {}
    for name in own or [name for name in names if not jobs.releases[name].is_reference]:
        first, *others = jobs.experiment.directions(study, jobs.rows[name].target)
        entrants[name] = "both" if others else first
    return entrants
