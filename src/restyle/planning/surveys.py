"""Which runs each survey shows."""

from restyle.errors import RestyleError
from restyle.experiment.experiment import Experiment
from restyle.experiment.printed import Printed
from restyle.experiment.run import Run
from restyle.experiment.study import Match
from restyle.experiment.survey import Rated, Survey, SurveyPlan
from restyle.methods import registration
from restyle.planning.layout import Layout
from restyle.planning.tables import data_notes


def survey_plans(experiment: Experiment, printed: Printed) -> list[SurveyPlan]:
    """Without the surveys of runs that the experiment does not have."""
    plans = (_plan(experiment, name, survey, printed) for name, survey in experiment.surveys.items())
    return [plan for plan in plans if plan]


def survey_inputs(plans: list[SurveyPlan]) -> list[str]:
    return [f"{each.folder}/outputs.tsv" for plan in plans for each in plan.systems if each.folder]


def _plan(experiment: Experiment, name: str, survey: Survey, printed: Printed) -> SurveyPlan | None:
    runs, layout = experiment.runs(), Layout(experiment.name)
    if not (own := next(filter(Match(variant="").model_copy(update=survey.system.wanted()), runs), None)):
        return None
    entry = experiment.datasets[own.target]
    if unknown := set(survey.to or ()) - set(entry.styles):
        raise RestyleError(
            f"Bad configuration:\n  surveys.{name}.to: {entry.label} has no style '{min(unknown)}'"
        )
    systems, notes = [_rated(own, own, layout)], data_notes(experiment, [own])
    for rival in survey.against:
        if rival == "human":
            if entry.references:
                systems.append(Rated(label="Human", folder=None))
            else:
                notes.append(f"{entry.label} has no human rewrites to compare with.")
            continue
        same = {key: [value] for key, value in own} | {"source": [own.source, ""]}
        match = Match().model_copy(update=same | rival.wanted())
        if not (found := next((run for run in runs if match(run) and run != own), None)):
            return None
        systems.append(_rated(found, own, layout))
    figures = (each.figures for each in printed.surveys if each.kind == survey.kind and each(own))
    return SurveyPlan(
        name=name,
        survey=survey,
        data=layout.data(own.target),
        systems=systems,
        printed=next(figures, {}),
        notes=notes,
    )


def _rated(run: Run, own: Run, layout: Layout) -> Rated:
    """A label names all in which a run differs from the rated one."""
    differing = [
        f"{key} {value}"
        for key, value in run
        if key not in ("method", "variant") and value not in ("", getattr(own, key))
    ]
    details = ", ".join(filter(None, [run.variant, *differing]))
    return Rated(
        label=registration(run.method).label + (f" ({details})" if details else ""),
        folder=layout.run(run.name),
    )
