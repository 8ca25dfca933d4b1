"""What each table shows: its rows, the papers' figures beside them, and the notes under it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

import yaml

from restyle.experiment.experiment import Experiment
from restyle.experiment.printed import Printed
from restyle.experiment.run import COPY, COPY_LABEL, Run, percent
from restyle.experiment.study import Match, Rated, Study, Survey, SurveyPlan
from restyle.methods import registration
from restyle.methods.settings import MethodSettings
from restyle.metrics import metric
from restyle.planning.jobs import Jobs, skipped
from restyle.planning.layout import Layout
from restyle.planning.plans import CorpusPlan, CorpusRow, JudgePlan, JudgeRow, Plan, ReportPlan, Row, Section
from restyle.settings import bad_configuration, merge

EVERY_RUN = "All our runs"
OWN_REFERENCES = (
    "The human rewrites are the references of hBLEU, so their own row is scored against the other sets. "
    "More sets raise BLEU, so its figures do not compare with the other rows'."
)


def load_printed(path: Path) -> Printed:
    """Load the papers' printed figures, and their claims from `claims.yaml` in the same folder."""
    files = (path, path.with_name("claims.yaml"))
    return Printed.parse(merge(*(yaml.safe_load(each.read_bytes()) for each in files)), str(path))


def study_plan(experiment: Experiment, study_name: str, printed: Printed) -> Plan:
    study = experiment.studies[study_name]
    releases, runs = experiment.releases(study), experiment.rows(study)
    baselines = study.baselines(runs)
    settings = {run: experiment.settings(run) for run in experiment.runs(study)}
    departing = _departures(settings, {name: entry.label for name, entry in experiment.datasets.items()})
    widths = {
        run: pair for run, each in settings.items() if (pair := each.network_widths()) and pair[0] != pair[1]
    }

    def beside(run: Run, direction: str) -> dict[str, float]:
        if not (release := releases.get(run)):
            return printed.beside(run, direction)
        as_in_paper = run.model_copy(update={"method": release.method})
        return printed.beside(as_in_paper, direction) if release.in_paper else {}

    names = _datasets(runs)
    return Plan(
        name=study_name,
        title=study.title,
        details=study.details,
        unranked=[COPY, *(run.method for run, each in releases.items() if each.is_reference)],
        metrics=study.metrics,
        curves=study.curves,
        rows=[
            Row(
                run=run,
                printed=beside(run, direction),
                direction=direction,
                widths=widths.get(run),
                dial=settings[run].dial_setting() if run in settings else None,
                baseline=baselines.get(run.without_seed()),
            )
            for run in runs
            for direction in experiment.directions(study, run.target)
        ],
        styles={name: experiment.datasets[name].styles for name in names},
        samples=study.samples,
        variants=_variants(experiment, {run.method for run in settings}),
        released=list(
            dict.fromkeys(each.method for name in names for each in experiment.datasets[name].published)
        ),
        pool_notes=data_notes(experiment, runs),
        departures=departing,
        data={
            name: Layout(experiment.name).data(name)
            for name in experiment.targets_of(study)
            if study.samples and experiment.datasets[name].references
        },
        labels={
            COPY: COPY_LABEL,
            **{run.method: registration(run.method).label for run in experiment.runs(study)},
            **{
                run.method: f"{release.label}, {'supplied' if release.own else 'released'}"
                for run, release in releases.items()
            },
        },
        data_labels={name: experiment.datasets[name].label for name in names},
        paper_sizes={name: size for name in names if (size := experiment.datasets[name].paper_size)},
        notes=[
            *(skipped(experiment, study, name) for name in experiment.lacking(study)),
            *study.notes,
            *_metric_notes(experiment, study),
            *([OWN_REFERENCES] if any(each.is_reference for each in releases.values()) else []),
            *_departure_notes(study, departing),
        ],
    )


def _variants(experiment: Experiment, methods: set[str]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for method, variant in dict.fromkeys((run.method, run.variant) for run in experiment.runs()):
        if variant and method in methods:
            found.setdefault(method, []).append(variant)
    return found


def judge_plan(experiment: Experiment, printed: Printed) -> JudgePlan:
    layout, runs = Layout(experiment.name), _all_rows(experiment)
    labels = {name: entry.label for name, entry in experiment.datasets.items()}
    domains = {(run.source if experiment.judges_domain(run) else "", run.target) for run in runs}
    domains |= {("", rated) for run in runs if (rated := experiment.rated_by_people(run.target))}
    rows = [
        JudgeRow(
            kind="Domain" if source else "Style",
            label=f"{labels[source]} and {labels[target]}" if source else labels[target],
            folder=layout.domain_judge(source, target) if source else layout.style_judge(target),
            printed=printed.accuracy(source, target),
        )
        for source, target in sorted(domains)
    ]
    rows += [
        JudgeRow(kind=kind.title(), label=labels[target], folder=layout.judge(kind, target), printed=None)  # type: ignore[arg-type]
        for target in sorted({run.target for run in runs})
        for kind in experiment.extra_judges(target)
    ]
    return JudgePlan(rows=rows, notes=data_notes(experiment, runs))


def corpus_plan(experiment: Experiment, printed: Printed) -> CorpusPlan:
    runs = _all_rows(experiment)
    rows = [
        CorpusRow(
            label=experiment.datasets[name].label,
            folder=Layout(experiment.name).data(name),
            printed=printed.sizes(name),
        )
        for name in _datasets(runs)
    ]
    return CorpusPlan(rows=rows, notes=data_notes(experiment, runs))


def _all_rows(experiment: Experiment) -> list[Run]:
    return [run for study in experiment.studies.values() for run in experiment.rows(study)]


def _metric_notes(experiment: Experiment, study: Study) -> list[str]:
    shown = [metric(name) for name in study.metrics]
    notes = [each.note for each in shown if each.note]
    if any("content" in each.needs for each in shown) and not experiment.judges.content.start:
        notes.insert(
            0, "Content uses word vectors from the training pool alone (paper: started from Wikipedia)."
        )
    return list(dict.fromkeys(notes))


def _datasets(runs: Iterable[Run]) -> list[str]:
    return list(dict.fromkeys(name for run in runs for name in (run.target, run.source) if name))


def data_notes(experiment: Experiment, runs: list[Run]) -> list[str]:
    sources, notes = {run.source for run in runs}, []
    for name in _datasets(runs):
        pool = experiment.pool(name)
        if note := pool.note or (pool.source_note if name in sources else ""):
            notes.append(
                f"The {experiment.datasets[name].label} training pool is {note} "
                f"(up to {experiment.data_settings(name).max_words} tokens a sentence)."
            )
    return notes


def _departures(settings: Mapping[Run, MethodSettings], labels: Mapping[str, str]) -> dict[str, list[str]]:
    """Group the runs' departures from their papers under a description of the runs that have them."""
    applies: dict[str, list[Run]] = defaultdict(list)
    for run, each in settings.items():
        for phrase in each.departures():
            applies[phrase].append(run)
    grouped: dict[str, list[str]] = defaultdict(list)
    for phrase, some in applies.items():
        grouped[_describe(some, list(settings), labels)].append(phrase)
    return dict(grouped)


def _fractions(runs: Iterable[Run], method: str, variant: str) -> dict[str, set[float]]:
    """Find the fractions of each target at which a system is among the runs."""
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
    """Say where a departure applies, such as " on Yelp at 1% and on Amazon". It is empty if everywhere."""
    if own == every:
        return ""
    at = {target: f" at {', '.join(map(percent, sorted(each)))}%" for target, each in own.items()}
    if own.keys() == every.keys() and len(set(at.values())) == 1:
        return next(iter(at.values()))
    return " and".join(
        f" on {labels[target]}" + ("" if own[target] == every[target] else at[target]) for target in own
    )


def _departure_notes(study: Study, departing: dict[str, list[str]]) -> list[str]:
    notes = {who: f"{who}: {'; '.join(phrases)}." for who, phrases in departing.items()}
    if study.departures == "notes" or notes.keys() <= {EVERY_RUN}:
        return list(notes.values())
    pointer = "The table of departures beside this one lists each method's steps, sizes and approximations."
    return [f"{notes.get(EVERY_RUN, '')} {pointer}".strip()]


def report_plan(jobs: Jobs, printed: Printed, sections: Mapping[str, list[str]]) -> ReportPlan:
    """Plan the HTML report. `sections` has the files of each table that it shows."""
    experiment, layout = jobs.experiment, jobs.layout
    plans = [study_plan(experiment, name, printed) for name in experiment.studies]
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
    return ReportPlan(
        plan=everything,
        shown=next(iter(experiment.studies.values())).metrics,
        scores=layout.file("scores.csv"),
        folders={name: layout.run(name) for name in jobs.available()},
        sections=[_section(jobs, name, files) for name, files in sections.items()],
    )


def _section(jobs: Jobs, name: str, files: list[str]) -> Section:
    if not (study := jobs.experiment.studies.get(name)):
        return Section(name=name, files=files)
    missing = [run.name for run in jobs.experiment.rows(study) if jobs.routes[run.name] == "missing"]
    entrants = _entrants(jobs, study)
    return Section(name=name, files=files, metrics=study.metrics, entrants=entrants, missing=missing)


def _entrants(jobs: Jobs, study: Study) -> dict[str, str]:
    """Choose the rows that compete. Released outputs do so only in a study that has no other rows."""
    names = [name for name in jobs.available(study) if jobs.rows[name].method != COPY]
    own = [name for name in names if name not in jobs.releases or jobs.releases[name].own]
    entrants = {}
    for name in own or [name for name in names if not jobs.releases[name].is_reference]:
        first, *others = jobs.experiment.directions(study, jobs.rows[name].target)
        entrants[name] = "both" if others else first
    return entrants


def survey_plans(experiment: Experiment, printed: Printed) -> list[SurveyPlan]:
    """Plan each survey whose runs the experiment has."""
    plans = (_survey_plan(experiment, name, survey, printed) for name, survey in experiment.surveys.items())
    return [plan for plan in plans if plan]


def survey_inputs(plans: list[SurveyPlan]) -> list[str]:
    return [f"{each.folder}/outputs.tsv" for plan in plans for each in plan.systems if each.folder]


def _survey_plan(experiment: Experiment, name: str, survey: Survey, printed: Printed) -> SurveyPlan | None:
    runs, layout = experiment.runs(), Layout(experiment.name)
    if not (own := next(filter(Match(variant="").model_copy(update=survey.system.wanted()), runs), None)):
        return None
    entry = experiment.datasets[own.target]
    if unknown := set(survey.to or ()) - set(entry.styles):
        raise bad_configuration(f"surveys.{name}.to: {entry.label} has no style '{min(unknown)}'")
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
    """Label a rated run by all in which it differs from `own`, the run that the survey is about."""
    differing = [
        f"{key} {value}"
        for key, value in run
        if key not in ("method", "variant") and value not in ("", getattr(own, key))
    ]
    details = ", ".join(filter(None, [run.variant, *differing]))
    label = registration(run.method).label + (f" ({details})" if details else "")
    return Rated(label=label, folder=layout.run(run.name))
