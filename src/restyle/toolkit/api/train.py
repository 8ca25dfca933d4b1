"""`restyle train`: training one model on a user's corpus, in this process."""

import csv
import json
import math
import pkgutil
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import Field

from restyle.data.corpus import Dataset, Splits
from restyle.data.vocabulary import Vocabulary
from restyle.errors import RestyleError
from restyle.experiment.experiment import Experiment
from restyle.experiment.run import COPY, Run
from restyle.installed import CONFIGS
from restyle.methods import registration
from restyle.methods.settings import count_steps
from restyle.planning.jobs import Jobs
from restyle.planning.layout import Layout
from restyle.settings import Strict, Title, merge
from restyle.storage.files import OUTPUT_COLUMNS, read_lines, read_record, read_rows
from restyle.toolkit.api.arguments import UserCorpus, strings
from restyle.toolkit.api.workspace import (
    borrowed_process,
    check_free,
    own_table,
    planned_workspace,
    workspace,
)
from restyle.toolkit.files.configuration import check_corpora, load_experiment
from restyle.training.progress import one_bar

# These and the methods' estimates are for one core of an AMD EPYC with AVX2.
SECONDS_A_JUDGES_STEP, SECONDS_OF_STARTING, SECONDS_FOR_A_SOURCE = 0.07, 10, 30

QUICK_SECONDS, QUICK_DEV_SENTENCES = 55, 100

QUICK_JUDGES = {"style": {"steps": 200, "check_every": 100}}

SAMPLES_SHOWN = 4

# A model of use goes this share of the way from a copy's S-acc to 100, and keeps this self-BLEU.
MIN_GAIN, MIN_SELF_BLEU = 0.4, 30

# If the judge mistakes more of the real sentences than this, single words hardly carry the style.
MAX_JUDGE_ERRORS = 20

# A BLEU that is no more than this above the copy's is within the noise of a small dev set.
MIN_BLEU_LEAD = 2

WHAT_WORKS = (
    "Without pairs, training can change words and little else. What works for other styles is pairs "
    "(--pairs), or a large model as a teacher that makes them (--method prompted). "
    "See docs/how-to/teacher.md."
)


class _Plan(NamedTuple):
    experiment: Experiment
    run: Run
    announcement: str


def train_one(
    config: Mapping[str, Any], out: Path, cores: int | None, quick: bool = False, table: str | None = None
) -> str:
    """Write the model of the configuration's one run to `out`, and return what to tell the user.

    `table` is the content of the corpus, if the texts came from Python.
    """
    with planned_workspace(out, lambda: _plan(config, quick), table) as (plan, space):
        experiment, run = plan.experiment, plan.run
        print(plan.announcement, file=sys.stderr, flush=True)
        try:
            with borrowed_process(experiment, cores) as threads, one_bar(_planned_steps(experiment, run)):
                jobs = Jobs(experiment, Layout(experiment.name, str(space.own)))
                ours, copy = _train_and_score(jobs, run, space.own, threads)
        except RestyleError as error:
            raise RestyleError(
                f"{error}\nTraining stopped. Its finished steps are kept in {space.work}."
            ) from error
        lines = [
            f"Wrote {out}, with the styles {' and '.join(experiment.datasets[run.target].styles)}.",
            *_summary(ours, copy, experiment.takes_pairs(run.method, run.target), quick),
        ]
        return "\n".join([*lines, *space.finish(ours / "model")])


def _plan(config: Mapping[str, Any], quick: bool) -> _Plan:
    """Check the settings and the corpus. All that can be refused is refused here, before any job."""
    experiment = load_experiment(config, CONFIGS)
    run = experiment.runs()[0]
    if (extra := experiment.settings(run).extra()) and not extra.installed():
        raise RestyleError(f"Cannot train with these settings. {extra.advice()}")
    splits = check_corpora(experiment, filter(None, [run.target, run.source]))[run.target]
    if quick:
        config = _quick_configuration(config, experiment, run, len(splits.corpora["train"]))
        experiment = load_experiment(config, CONFIGS)
    return _Plan(experiment, run, _announcement(experiment, run, splits))


def _train_and_score(jobs: Jobs, run: Run, downloads: Path, threads: int) -> tuple[Path, Path]:
    """Make the run and the copy of its input, score both, and return their folders."""
    # These load torch, which takes seconds.
    from restyle.stages.score import open_judges, score_run
    from restyle.toolkit.api.jobs import Runner

    if rehearsal := registration(run.method).rehearsal:
        pkgutil.resolve_name(rehearsal)(jobs.experiment.settings(run))
    runner, layout = Runner(jobs, downloads, threads), jobs.layout
    ours = runner.make(layout.run(run.name, "outputs.tsv")).parent
    copy = runner.make(layout.run(Run(method=COPY, target=run.target).name, "outputs.tsv")).parent
    has_judge = jobs.experiment.chooses_by_judge(run)
    judges = open_judges({"style": runner.make(layout.style_judge(run.target))} if has_judge else {})
    for folder in (ours, copy):
        score_run(folder, Dataset(runner.make(layout.data(run.target))), judges)
    return ours, copy


def _announcement(experiment: Experiment, run: Run, splits: Splits) -> str:
    """Say what is about to be trained, and roughly how long that takes."""
    train, method = splits.corpora["train"], registration(run.method)
    sizes = Counter(sentence.style for sentence in train)
    material = " and ".join(f"{sizes[style]:,} {style}" for style in experiment.datasets[run.target].styles)
    material += " sentences"
    if splits.pairs and method.takes_pairs:
        material = f"{len(splits.pairs):,} pairs"
    seconds = SECONDS_OF_STARTING + experiment.settings(run).rough_seconds(len(train))
    if run.source:
        material += f", with {experiment.datasets[run.source].label} as a source"
        seconds += SECONDS_FOR_A_SOURCE
        theirs, ours = (experiment.datasets[name].styles for name in (run.source, run.target))
        if set(map(str.casefold, theirs)) != set(map(str.casefold, ours)):
            material += f" of language alone, since its styles are {' and '.join(theirs)}"
    judge_steps = _judge_steps(experiment, run)
    minutes = math.ceil((seconds + SECONDS_A_JUDGES_STEP * judge_steps) / 60)
    what = (
        f"a judge of style, and then the method {run.method}," if judge_steps else f"the method {run.method}"
    )
    return (
        f"Training {what} on {material}. On one core that takes "
        f"roughly {minutes} minute{'s' if minutes > 1 else ''}, downloads aside. If it is stopped, the same "
        "command goes on from where it was."
    )


def _judge_steps(experiment: Experiment, run: Run) -> int:
    return experiment.judges.style.steps if experiment.chooses_by_judge(run) else 0


def _planned_steps(experiment: Experiment, run: Run) -> int:
    """Estimate the steps for the progress bar. A phase may end early, or be run twice."""
    return _judge_steps(experiment, run) + count_steps(experiment.settings(run).model_dump())


def changed_steps(settings: Mapping[str, Any], change: Callable[[int], int]) -> dict[str, Any]:
    """Apply `change` to every number of steps in the settings, however deep, and return only those."""
    found: dict[str, Any] = {}
    for key, value in settings.items():
        if isinstance(value, Mapping) and (inner := changed_steps(value, change)):
            found[key] = inner
        elif key.endswith("steps") and isinstance(value, int):
            found[key] = change(value)
    return found


def _quick_configuration(
    config: Mapping[str, Any], experiment: Experiment, run: Run, sentences: int
) -> dict[str, Any]:
    """Cut all the run's steps by one factor, and shorten its judge and its validation, for `--quick`."""
    settings = experiment.settings(run)
    factor = min(QUICK_SECONDS / max(settings.rough_seconds(sentences), 1), 1)
    changes = changed_steps(settings.model_dump(), lambda steps: math.ceil(factor * steps))
    # A style weight that steers itself needs as many checks as ever.
    check_every = math.ceil(factor * settings.selection.check_every)
    changes |= {"selection": {"sentences": QUICK_DEV_SENTENCES, "check_every": check_every}}
    overrides = [*config.get("overrides", []), {"when": {"method": run.method}, "set": changes}]
    return merge({"judges": QUICK_JUDGES}, config) | {"overrides": overrides}


def _scores(run: Path) -> Mapping[str, str]:
    return next(csv.DictReader(read_lines(run / "scores.csv")))


def _samples(run: Path) -> list[str]:
    """Quote the first test sentences of each direction, however they came out."""
    directions: dict[str, list[tuple[str, str, str]]] = {}
    for source, to, output in read_rows(run / "outputs.tsv", OUTPUT_COLUMNS):
        directions.setdefault(to, []).append((source, to, output))
    rows = [row for turn in zip_longest(*directions.values()) for row in turn if row][:SAMPLES_SHOWN]
    lines = [line for source, to, output in rows for line in (f"  {source}", f"    to {to}: {output}")]
    return ["".join(filter(str.isprintable, line)) for line in lines]


def _why_useless(dev: Mapping[str, float], has_pairs: bool) -> str:
    """Say why the scores on dev show that the model is of no use, or return nothing if they do not."""
    if has_pairs and "hbleu" in dev:
        if dev["hbleu"] > dev["copy_hbleu"] + MIN_BLEU_LEAD:
            return ""
        return (
            f"It is no better than a copy of its input: its BLEU against the rewrites is {dev['hbleu']:.1f}, "
            f"and a copy's {dev['copy_hbleu']:.1f}."
        )
    s_acc, copy = dev["s_acc"], dev["copy_s_acc"]
    if s_acc - copy < MIN_GAIN * (100 - copy):
        return (
            f"It is little or no better than a copy of its input: {s_acc:.1f}% of its outputs have the "
            f"wanted style, and {copy:.1f}% of a copy's."
        )
    if dev["self_bleu"] < MIN_SELF_BLEU and not has_pairs:
        return f"It loses most of a sentence: its self-BLEU is {dev['self_bleu']:.1f}."
    return ""


def warnings(record: Mapping[str, Any], has_pairs: bool, quick: bool) -> list[str]:
    """List the warnings that a run's record calls for. `has_pairs` says whether it learnt from pairs."""
    dev, chosen, found = record["dev"], record["selection"], []
    if not chosen.get("reached_threshold", True):
        phases = chosen["phases"].values() if "phases" in chosen else [chosen]
        found.append(
            "Warning: this model missed its threshold. Training aims for the wanted style in "
            f"{record['settings']['selection']['threshold']:g}% of the dev sentences, and its best "
            f"checkpoint has {min(each['dev_s_acc'] for each in phases):.1f}%."
        )
    if quick:
        found.append(
            "Warning: --quick gives a rough model. It may break most of the sentences that it changes, "
            "which no score here would show."
        )
    advice = "It needs more pairs, more consistent ones, or longer training." if has_pairs else WHAT_WORKS
    if fault := _why_useless(dev, has_pairs):
        found.append(f"Warning: on dev, this model is of no use. {fault} {advice}")
    elif not has_pairs and dev["copy_s_acc"] > MAX_JUDGE_ERRORS:
        found.append(
            f"Warning: the judge mistakes {dev['copy_s_acc']:.0f}% of the real dev sentences, so single "
            f"words hardly carry these styles. Expect broken sentences, whatever the scores. {advice}"
        )
    return found


def _style_and_content(scores: Mapping[str, Any]) -> str:
    style = (
        f"{float(scores['s_acc']):.1f}% get the wanted style, and " if scores.get("s_acc", "") != "" else ""
    )
    return f"{style}self-BLEU is {float(scores['self_bleu']):.1f}"


def _summary(run: Path, copy: Path, has_pairs: bool, quick: bool) -> list[str]:
    """Report on a model. `run` and `copy` are the folders of its results and of copying the input."""
    ours, theirs, record = _scores(run), _scores(copy), read_record(run / "run.json", "run")
    dev, against = record["dev"], ""
    if ours.get("hbleu"):
        against = f" BLEU against their rewrites is {float(ours['hbleu']):.1f}"
        against += f", and a copy's {float(theirs['hbleu']):.1f}."
    return [
        f"Of the dev sentences, {_style_and_content(dev)}.",
        f"Of the test sentences, {_style_and_content(ours)}.{against}",
        "Some of them, in the model's tokens:",
        *_samples(run),
        *warnings(record, has_pairs, quick),
    ]


def corpus_of_lists(
    texts: Iterable[str],
    labels: Iterable[object] | None,
    rewrites: Iterable[str] | None,
    out: Path,
    max_words: int | None,
    cut_into_sentences: bool,
) -> UserCorpus:
    """Turn texts with their labels or their rewrites into a table of JSON lines, to be kept beside `out`."""
    if labels is not None and rewrites is None:
        name, columns, second = "labels", ("text", "label"), strings(labels, "labels", convert=True)
    elif rewrites is not None and labels is None:
        name, columns, second = "rewrites", ("original", "rewritten"), strings(rewrites, "rewrites")
    else:
        raise TypeError("train takes either `labels` or `rewrites`.")
    first = strings(texts, "texts")
    if len(first) != len(second):
        raise RestyleError(f"There are {len(first):,} texts, but {len(second):,} {name}.")
    rows = (dict(zip(columns, row, strict=True)) for row in zip(first, second, strict=True))
    table = "".join(f"{json.dumps(row)}\n" for row in rows)
    pairs = None if rewrites is None else columns
    return UserCorpus([str(own_table(out))], max_words, cut_into_sentences, pairs, table=table)


class _Styles(Strict):
    style: tuple[Title, Title]


class _Configuration(Strict):
    training: dict[str, Any] = Field(default_factory=dict)


def make_prompted_model(name: str, styles: Sequence[str], config: Mapping[str, Any], out: Path) -> str:
    """Write a model that needs only the names of two styles, and return what to tell the user."""
    if not registration(name).is_prompted:
        raise RestyleError(
            f"The method {name} needs text to learn from. Give a table, or STYLE=FILE for each style. "
            "If you have only the styles' names, use --method prompted."
        )
    styles = [style.strip() for style in styles]
    if len(styles) != 2 or styles[0].casefold() == styles[1].casefold():
        raise RestyleError("Name two different styles, as in --style casual --style formal.")
    _Styles.parse({"style": styles}, "option")
    kind, training = registration(name).settings, _Configuration.parse(config, "configuration").training
    settings = kind.parse(training, "`training`")
    if (extra := settings.extra()) and not extra.installed():
        raise RestyleError(f"Without --endpoint, the instruction model runs here. {extra.advice()}")
    check_free(out)
    with workspace(out) as space:
        # These load torch, which takes seconds.
        from restyle.methods import store
        from restyle.methods.card import write_card

        method, folder = store.build(name, settings, Vocabulary([]), styles), space.own / "model"
        store.save(name, method, folder)
        write_card(name, method, folder)
        remarks = space.finish(folder)
    said = f"Wrote {out}, with the styles {' and '.join(styles)}. Nothing was trained or tried."
    if settings.private_options():
        said += "\nIt holds neither address nor key. To use it, give --endpoint or set OPENAI_BASE_URL."
    return "\n".join([said, *remarks])
