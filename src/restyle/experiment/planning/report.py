"""What the HTML report shows."""

from collections.abc import Mapping

from restyle.experiment.planning.jobs import Jobs
from restyle.experiment.planning.plans import study_plan
from restyle.experiment.plans import Plan, ReportPlan, Row
from restyle.experiment.printed import Printed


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
    )
    return ReportPlan(
        plan=everything,
        shown=list(dict.fromkeys(name for study in experiment.studies.values() for name in study.shown())),
        scores=layout.file("scores.csv"),
        folders={name: layout.run(name) for name in jobs.available()},
        sections={
            name: [path for path in files if path.endswith((".md", ".png"))]
            for name, files in sections.items()
        },
    )
