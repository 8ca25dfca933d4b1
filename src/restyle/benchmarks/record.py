"""Runs the benchmarks on an experiment's prepared data, and records them beside other machines' rows."""

import csv
import logging
import multiprocessing
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import yaml

from restyle.benchmarks import features
from restyle.benchmarks.dast import SMALL, SMALL_VOCABULARY, Workload, speed_rows
from restyle.benchmarks.measure import CPU, peak_memory_mb, seconds
from restyle.data.corpus import Dataset
from restyle.data.prepare import prepare
from restyle.data.registry import Part, Recipe
from restyle.errors import RestyleError
from restyle.experiment.experiment import Experiment
from restyle.experiment.run import Run
from restyle.experiment.study import Study
from restyle.installed import CONFIGS
from restyle.methods.dast_family import AutoencoderSettings, DastSettings
from restyle.methods.rls import RlsSettings
from restyle.planning.jobs import Jobs, Shared
from restyle.planning.layout import Layout
from restyle.settings import merge
from restyle.storage.files import FORMATS, read_lines, write_rows
from restyle.toolkit.api.jobs import Runner
from restyle.toolkit.files.configuration import load_experiment
from restyle.training.hardware import Hardware

log = logging.getLogger(__name__)

OUR_METHODS = ("rewriter", "restyle", "replacements")

SPEED_KEY = ("benchmark", "device", "processor", "threads")

SPEED_COLUMNS = (
    "benchmark",
    "device",
    "processor",
    "exact",
    "baseline_per_second",
    "restyle_per_second",
    "ratio",
)


def run_benchmarks(
    config: Path, folder: Path, device: str, threads: int | None, rounds: int, only: str | None = None
) -> None:
    """Run one group of benchmarks or all, and write their rows into `folder`."""
    experiment = load_experiment(yaml.safe_load(config.read_bytes()), CONFIGS)
    if only in (None, "wmd"):
        if rows := _wmd_rows(experiment, rounds):
            record_speed(folder, rows)
        elif only:
            raise RestyleError(
                f"The benchmark wmd needs a run of rls in {config}, and its pre-trained generator."
            )
        else:
            log.warning("Leaving out wmd, which needs the pre-trained generator of a run of rls.")
    if only in (None, "features", "rewriter"):
        Hardware.choose("cpu", "fp32", threads)
        if not (cases := _feature_cases(experiment, only == "rewriter")):
            needed = "a trained run of rewriter" if only == "rewriter" else "prepared data"
            raise RestyleError(f"The benchmark {only or 'features'} needs {needed} in {config}.")
        record(folder / "features.csv", features.feature_rows(cases, rounds), features.KEY)
    if only in ("wmd", "features", "rewriter"):
        return
    run, layout = _largest_run(experiment, "dast"), Layout(experiment.name)
    if not run:
        raise RestyleError(f"{config} has no run of dast, whose data and approximations the benchmarks use.")
    target = Dataset(Path(layout.data(run.target)))
    source = Dataset(Path(layout.source(run.source, run.target)))
    settings = experiment.settings(run)
    assert isinstance(settings, AutoencoderSettings)
    hardware = Hardware.choose(device, settings.precision, threads)
    if only in (None, "dast"):
        load = Workload.of(target, source, paper_settings())
        rows_of = partial(speed_rows, load, settings.network, hardware, rounds)
        record_speed(folder, rows_of())
        if hardware.device.type == "cuda" and experiment.jobs_per_gpu > 1:
            record_speed(folder, rows_of(["style"], experiment.jobs_per_gpu))
    if only in (None, "dast", "step"):
        small = Workload.of(target, source, SMALL, SMALL_VOCABULARY)
        record_speed(folder, speed_rows(small, settings.network, hardware, rounds, ["step"]))
    if only in (None, "scale"):
        judge = Path(layout.style_judge(run.target))
        record(folder / "scale.csv", scale_rows(experiment, run, target, source, judge), ("processor",))


def paper_settings() -> DastSettings:
    """Return the settings of DAST on Yelp 1% in `paper.yaml`."""
    paper = load_experiment(yaml.safe_load((CONFIGS / "paper.yaml").read_bytes()), CONFIGS)
    settings = paper.settings(Run(method="dast", source="imdb", target="yelp", fraction=0.01, seed=1))
    assert isinstance(settings, DastSettings)
    return settings


def record_speed(folder: Path, rows: Iterable[dict[str, object]]) -> None:
    record(folder / "speed.csv", rows, SPEED_KEY, SPEED_COLUMNS)


def record(
    path: Path, rows: Iterable[dict[str, object]], key: tuple[str, ...], first: tuple[str, ...] = ()
) -> None:
    """Save each row as it comes, in place of the old rows that have its values in the `key` columns."""
    old = list(csv.DictReader(read_lines(path))) if path.is_file() else []
    new: list[dict[str, object]] = []
    for measured in rows:
        new.append(measured | {"format_version": FORMATS["benchmark"]})
        replaced = {tuple(str(row[column]) for column in key) for row in new}
        kept = [row for row in old if tuple(map(row.get, key)) not in replaced]
        columns = list(dict.fromkeys(column for row in [*old, first, *new] for column in row))
        write_rows(path, columns, ([row.get(column) for column in columns] for row in [*kept, *new]), sep=",")


def _largest_run(experiment: Experiment, method: str) -> Run | None:
    runs = [run for run in experiment.runs() if run.method == method and not run.variant]
    return max(runs, key=lambda run: run.fraction or 0, default=None)


def _wmd_rows(experiment: Experiment, rounds: int) -> list[dict[str, object]]:
    """Time the word mover's distance. There is no row unless the shared jobs of an RLS run are trained."""
    run = _largest_run(experiment, "rls")
    stages = Shared(experiment, Layout(experiment.name)).inputs[run.name] if run else {}
    if not (run and all(Path(folder).is_dir() for folder in stages.values())):
        return []
    # It imports gensim, which the other benchmarks do not need.
    from restyle.benchmarks.peers import real_rollouts, wmd_row

    settings, target = experiment.settings(run), Dataset(Path(Layout(experiment.name).data(run.target)))
    assert isinstance(settings, RlsSettings)
    return [wmd_row(*real_rollouts(settings, target, stages), rounds)]


def _feature_cases(experiment: Experiment, only_rewriter: bool) -> list[features.Cases]:
    """Choose a trained model of each method and search on each target, and the largest prepared corpora."""
    layout, methods = Layout(experiment.name), ("rewriter",) if only_rewriter else OUR_METHODS
    cases: dict[str, features.Cases] = {}
    for run in experiment.runs():
        model, name = Path(layout.run(run.name, "model")), f"{run.name.partition('_')[0]} on {run.target}"
        if run.method in methods and (run.method == "rewriter" or not run.variant) and model.is_dir():
            target = Dataset(Path(layout.data(run.target)))
            cases.setdefault(name, partial(features.transfer_cases, name, model, target))
    folders = sorted({Path(layout.data(run.target)) for run in experiment.runs()})
    prepared = [Dataset(each) for each in folders if each.is_dir()]
    if only_rewriter or not prepared:
        return list(cases.values())
    prepared.sort(key=lambda each: -len(each.split("train")))
    paired = next((each for each in prepared if each.written_pairs()), None)
    labelled = next((each for each in prepared if not each.written_pairs()), None)
    scoring = partial(features.scoring_cases, prepared[0])
    return [*cases.values(), scoring, partial(features.training_cases, labelled, paired)]


def scale_rows(
    experiment: Experiment, run: Run, target: Dataset, source: Dataset, judge: Path, size: int = 44_400
) -> Iterator[dict[str, object]]:
    """Measure how preparation grows with the corpus, and the memory of the largest training job."""
    with tempfile.TemporaryDirectory() as name:
        folder, processor = Path(name), CPU.describe()["processor"]
        for sentences in (size, 10 * size):
            work = partial(prepare, _recipe(target, sentences, folder), folder / "prepared")
            cost = _in_a_new_process(work)
            yield {"job": "prepare", "processor": processor, "sentences": sentences, **cost}
        sentences = len(target.split("train")) + len(source.split("train"))
        whole_pool = target.folder / "train.tsv"
        existing = {"subset": whole_pool, "data": target.folder, "source": source.folder, "judge": judge}
        work = partial(_train_briefly, experiment, run, existing, folder)
        yield {"job": "train", "processor": processor, "sentences": sentences, **_in_a_new_process(work)}


def _recipe(target: Dataset, size: int, folder: Path) -> Recipe:
    """Write a corpus of `size` different sentences: the target's, repeated, each with its own number."""
    parts, pool = [], target.split("train")
    for style in target.styles:
        own = islice(cycle(text for label, text in pool if label == style), size // 2)
        path = folder / f"{style}.txt"
        path.write_text("".join(f"{number} {text}\n" for number, text in enumerate(own)), encoding="utf-8")
        parts.append(Part(path=path, style=style))
    held_out = size // 100
    return Recipe(
        name="numbered",
        styles=(target.styles[0], target.styles[1]),
        train=tuple(parts),
        dev=held_out,
        test=held_out,
        references=(),
        paper_size=None,
        max_words=100,
        seed=0,
    )


def _train_briefly(experiment: Experiment, run: Run, existing: Mapping[str, Path], folder: Path) -> None:
    """Train the run and its shared jobs for ten steps a phase. `existing` has their other inputs by name."""
    brief = {phase: {"steps": 10} for phase in ("classifier", "warm_start", "reconstruction", "style")}
    axes: dict[str, Any] = {f"{axis}s": [value] for axis, value in run.model_dump().items()}
    changes = {
        "studies": {"scale": Study(title="Scale", **axes)},
        "training": merge(experiment.settings(run).model_dump(mode="json"), brief),
        "overrides": [],
        "device": "cpu",
    }
    jobs = Jobs(experiment.model_copy(update=changes), Layout(experiment.name, str(folder)))
    paths = {jobs.training_inputs(run.name)[name]: path for name, path in existing.items()}
    Runner(jobs, folder, experiment.threads, paths).make(jobs.layout.run(run.name, "model"))


def _measure(work: Callable[[], None]) -> dict[str, object]:
    return {"seconds": round(seconds(work, CPU.device), 2), "peak_mb": peak_memory_mb(CPU.device)}


def _in_a_new_process(work: Callable[[], None]) -> dict[str, object]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_measure, work).result()
