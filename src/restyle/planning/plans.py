"""What each table shows: its rows, the papers' figures beside them, and the notes under it."""

from collections.abc import Iterable
from pathlib import Path

import yaml

from restyle.config.experiment import Experiment
from restyle.config.judges import NEEDED_BY
from restyle.config.run import COPY, Run, percent
from restyle.config.study import JudgePlan, JudgeRow, Metric, Plan, Printed, Row, Study
from restyle.methods import METHODS
from restyle.planning.layout import Layout


def load_printed(path: Path) -> Printed:
    return Printed.parse(yaml.safe_load(path.read_text(encoding="utf-8")), str(path))


def study_plan(experiment: Experiment, study: Study, printed: Printed) -> Plan:
    releases, runs = experiment.releases(study), experiment.rows(study)
    figures = {
        (row.method, row.source, target, row.fraction, row.direction): row.scores
        for row in printed.rows
        for target in ([row.target] if isinstance(row.target, str) else row.target)
    }

    def beside(run: Run, direction: str) -> dict[Metric, float]:
        release = releases.get(run)
        if run.variant or run.fraction is None or (release and not release.in_paper):
            return {}
        method = release.method if release else run.method
        return figures.get((method, run.source, run.target, run.fraction, direction), {})

    names = _datasets(runs)
    return Plan(
        title=study.title,
        metrics=study.metrics,
        curves=study.curves,
        rows=[
            Row(run=run, printed=beside(run, direction), direction=direction)
            for run in runs
            for direction in (experiment.datasets[run.target].styles if study.directions else ["both"])
        ],
        styles={name: experiment.datasets[name].styles for name in names},
        samples=study.samples,
        labels={
            COPY: "Copy of the input",
            **{run.method: METHODS[run.method].label for run in experiment.runs(study)},
            **{run.method: f"{release.label}, released" for run, release in releases.items()},
        },
        data_labels={name: experiment.datasets[name].label for name in names},
        paper_sizes={name: size for name in names if (size := experiment.datasets[name].paper_size)},
        notes=[
            *(skipped(experiment, name) for name in experiment.lacking(study)),
            *_data_notes(experiment, names),
            *_metric_notes(experiment, study),
            *_training_notes(experiment, experiment.runs(study)),
        ],
    )


def judge_plan(experiment: Experiment, printed: Printed) -> JudgePlan:
    layout, labels = (
        Layout(experiment.name),
        {name: entry.label for name, entry in experiment.datasets.items()},
    )
    runs = [run for study in experiment.studies.values() for run in experiment.rows(study)]
    figures = {(judge.source, judge.target): judge.accuracy for judge in printed.judges}
    rows = [
        JudgeRow(
            kind="Domain" if source else "Style",
            label=f"{labels[source]} and {labels[target]}" if source else labels[target],
            folder=layout.domain_judge(source, target) if source else layout.style_judge(target),
            printed=figures.get((source, target)),
        )
        for source, target in sorted({(run.source, run.target) for run in runs})
    ]
    rows += [
        JudgeRow(kind=kind.title(), label=labels[target], folder=layout.judge(kind, target), printed=None)  # type: ignore[arg-type]
        for target in sorted({run.target for run in runs})
        for kind in experiment.extra_judges(target)
    ]
    return JudgePlan(rows=rows, notes=_data_notes(experiment, _datasets(runs)))


def skipped(experiment: Experiment, name: str) -> str:
    entry = experiment.datasets[name]
    return (
        f"The runs on {entry.label} are skipped. {entry.on_request} Then set `folders: {{{name}: FOLDER}}`."
    )


def _metric_notes(experiment: Experiment, study: Study) -> list[str]:
    shown, start = set(study.metrics), experiment.judges.content.start
    notes = {
        "Content uses word vectors from the training pool alone (paper: started from Wikipedia).": (
            shown & NEEDED_BY["content"] and not start
        ),
        "Shuffled is the content of each output with another sentence's input.": "content_shuffled" in shown,
        "Semantic and Style are rewards of RLS, from its pre-trained evaluator, so they favour it.": (
            shown & {"evaluator_semantic", "evaluator_style"}
        ),
    }
    return [note for note, applies in notes.items() if applies]


def _datasets(runs: Iterable[Run]) -> list[str]:
    return list(dict.fromkeys(name for run in runs for name in (run.target, run.source) if name))


def _data_notes(experiment: Experiment, names: list[str]) -> list[str]:
    return [
        f"The {experiment.datasets[name].label} training pool is {note} "
        f"(up to {experiment.data_settings(name).max_words} tokens a sentence)."
        for name in names
        if (note := experiment.pool(name).note)
    ]


def _training_notes(experiment: Experiment, runs: list[Run]) -> list[str]:
    """Each departure once, with the runs that it applies to."""
    applies: dict[str, list[Run]] = {}
    for run in runs:
        for phrase in experiment.settings(run).departures():
            applies.setdefault(phrase, []).append(run)
    labels = {name: entry.label for name, entry in experiment.datasets.items()}
    grouped: dict[str, list[str]] = {}
    for phrase, some in applies.items():
        grouped.setdefault(_describe(some, runs, labels), []).append(phrase)
    return [f"{who}: {'; '.join(phrases)}." for who, phrases in grouped.items()]


def _describe(some: list[Run], runs: list[Run], labels: dict[str, str]) -> str:
    if len(some) == len(runs):
        return "All our runs"
    names = []
    for method, variant in dict.fromkeys((run.method, run.variant) for run in some):
        own, every = (
            {run.fraction or 0 for run in group if (run.method, run.variant) == (method, variant)}
            for group in (some, runs)
        )
        fractions = "" if own == every else f" at {', '.join(map(percent, sorted(own)))}%"
        targets, all_targets = (
            dict.fromkeys(run.target for run in group if (run.method, run.variant) == (method, variant))
            for group in (some, runs)
        )
        where = "" if targets == all_targets else f" on {' and '.join(labels[name] for name in targets)}"
        names.append(f"{METHODS[method].label} {variant}".strip() + where + fractions)
    return ", ".join(names)
