"""Runs the benchmarks on an experiment's prepared data, and records them beside other machines' rows."""

import csv
import logging
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import yaml

from restyle.benchmarks.editor import editor_row
from restyle.benchmarks.rewriter import rewriter_row
from restyle.benchmarks.scale import scale_rows
from restyle.benchmarks.speed import speed_rows
from restyle.benchmarks.workload import SMALL, SMALL_VOCABULARY, Workload
from restyle.data.corpus import Dataset
from restyle.errors import RestyleError
from restyle.experiment.experiment import Experiment
from restyle.experiment.loading import load_experiment
from restyle.experiment.run import Run
from restyle.installed import CONFIGS
from restyle.methods.rls.settings import RlsSettings
from restyle.methods.shared.autoencoder_settings import AutoencoderSettings
from restyle.planning.layout import Layout
from restyle.planning.sharing import Shared
from restyle.storage.files import FORMATS, read_lines, write_rows
from restyle.training.hardware import Hardware

log = logging.getLogger(__name__)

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


def record(
    path: Path, rows: Iterable[dict[str, object]], key: tuple[str, ...], first: tuple[str, ...] = ()
) -> None:
    """Replace the rows that have a new row's values in the `key` columns, and keep the others."""
    new = [row | {"format_version": FORMATS["benchmark"]} for row in rows]
    old = list(csv.DictReader(read_lines(path))) if path.is_file() else []
    replaced = {tuple(str(row[column]) for column in key) for row in new}
    kept = [row for row in old if tuple(map(row.get, key)) not in replaced]
    columns = list(dict.fromkeys(column for row in [*old, first, *new] for column in row))
    write_rows(path, columns, ([row.get(column) for column in columns] for row in [*kept, *new]), sep=",")


def _largest_run(experiment: Experiment, method: str) -> Run | None:
    runs = [run for run in experiment.runs() if run.method == method and not run.variant]
    return max(runs, key=lambda run: run.fraction or 0, default=None)


def _wmd_rows(experiment: Experiment, rounds: int) -> list[dict[str, object]]:
    """None unless the experiment has a run of RLS whose shared stages are trained."""
    run = _largest_run(experiment, "rls")
    stages = Shared(experiment, Layout(experiment.name)).inputs[run.name] if run else {}
    if not (run and all(Path(folder).is_dir() for folder in stages.values())):
        return []
    # It imports gensim, which the other benchmarks do not need.
    from restyle.benchmarks.wmd import real_rollouts, wmd_row

    settings, target = experiment.settings(run), Dataset(Path(Layout(experiment.name).data(run.target)))
    assert isinstance(settings, RlsSettings)
    return [wmd_row(*real_rollouts(settings, target, stages), rounds)]


def _model_rows(
    experiment: Experiment, method: str, measure: Callable[[Path, Dataset], dict[str, object]]
) -> list[dict[str, object]]:
    """None unless one of the experiment's runs of the method is trained. The first of those is timed."""
    layout = Layout(experiment.name)
    for run in experiment.runs():
        model = Path(layout.run(run.name, "model"))
        if run.method == method and not run.variant and model.is_dir():
            return [measure(model, Dataset(Path(layout.data(run.target))))]
    return []


def run_benchmarks(
    config: Path, folder: Path, device: str, threads: int | None, rounds: int, only: str | None = None
) -> None:
    experiment = load_experiment(yaml.safe_load(config.read_bytes()), CONFIGS)
    editor, rewriter = (partial(each, threads=threads, rounds=rounds) for each in (editor_row, rewriter_row))
    needing_a_model = {
        "wmd": (lambda: _wmd_rows(experiment, rounds), "rls", "pre-trained generator"),
        "editor": (lambda: _model_rows(experiment, "restyle", editor), "restyle", "trained model"),
        "rewriter": (lambda: _model_rows(experiment, "rewriter", rewriter), "rewriter", "trained model"),
    }
    for name, (measure, method, needed) in needing_a_model.items():
        if only not in (None, name):
            continue
        if rows := measure():
            record(folder / "speed.csv", rows, SPEED_KEY, SPEED_COLUMNS)
        elif only:
            raise RestyleError(f"The benchmark {name} needs a run of {method} in {config}, and its {needed}.")
        else:
            log.warning("Leaving out %s, which needs the %s of a run of %s.", name, needed, method)
    if only in needing_a_model:
        return
    run, layout = _largest_run(experiment, "dast"), Layout(experiment.name)
    if not run:
        raise RestyleError(f"{config} has no run of dast, whose data and approximations the benchmarks use.")
    target, source = (
        Dataset(Path(layout.data(run.target))),
        Dataset(Path(layout.source(run.source, run.target))),
    )
    settings = experiment.settings(run)
    assert isinstance(settings, AutoencoderSettings)
    hardware = Hardware.choose(device, settings.precision, threads)
    if only in (None, "dast"):
        rows_of = partial(speed_rows, Workload.of(target, source), settings.network, hardware, rounds)
        record(folder / "speed.csv", rows_of(), SPEED_KEY, SPEED_COLUMNS)
        if hardware.device.type == "cuda" and experiment.jobs_per_gpu > 1:
            shared = rows_of(["style"], experiment.jobs_per_gpu)
            record(folder / "speed.csv", shared, SPEED_KEY, SPEED_COLUMNS)
    if only in (None, "dast", "step"):
        small = Workload.of(target, source, SMALL, SMALL_VOCABULARY)
        speed = speed_rows(small, settings.network, hardware, rounds, ["step"])
        record(folder / "speed.csv", speed, SPEED_KEY, SPEED_COLUMNS)
    if only in (None, "scale"):
        judge = Path(layout.style_judge(run.target))
        record(folder / "scale.csv", scale_rows(experiment, run, target, source, judge), ("processor",))
