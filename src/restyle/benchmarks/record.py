"""Runs the benchmarks on an experiment's prepared data, and records them beside other machines' rows."""

import csv
from collections.abc import Iterable
from pathlib import Path

import yaml

from restyle.benchmarks.scale import scale_rows
from restyle.benchmarks.speed import Workload, speed_rows
from restyle.config.experiment import Experiment
from restyle.config.settings import AutoencoderSettings
from restyle.data.corpus import Dataset
from restyle.errors import RestyleError
from restyle.files import FORMATS, read_lines, write_rows
from restyle.planning.layout import Layout
from restyle.training.hardware import Hardware


def record(path: Path, rows: Iterable[dict[str, object]], machine: tuple[str, ...]) -> None:
    """Replace the rows that have the same values in the `machine` columns, and keep the others."""
    new = [row | {"format_version": FORMATS["benchmark"]} for row in rows]
    old = list(csv.DictReader(read_lines(path))) if path.is_file() else []
    kept = [row for row in old if any(row.get(column) != str(new[0][column]) for column in machine)]
    columns = list(dict.fromkeys(column for row in [*new, *kept] for column in row))
    write_rows(path, columns, ([row.get(column) for column in columns] for row in [*kept, *new]), sep=",")


def run_benchmarks(config: Path, folder: Path, device: str, threads: int | None, rounds: int) -> None:
    experiment = Experiment.load(yaml.safe_load(config.read_bytes()), config.with_name("datasets.yaml"))
    runs = [run for run in experiment.runs() if run.method == "dast" and not run.variant]
    if not runs:
        raise RestyleError(f"{config} has no run of dast, whose data and approximations the benchmarks use.")
    run, layout = max(runs, key=lambda run: run.fraction or 0), Layout(experiment.name)
    target, source = (
        Dataset(Path(layout.data(run.target))),
        Dataset(Path(layout.source(run.source, run.target))),
    )
    settings = experiment.settings(run)
    assert isinstance(settings, AutoencoderSettings)
    hardware = Hardware.choose(device, settings.precision, threads)
    speed = speed_rows(Workload.of(target, source), settings.network, hardware, rounds)
    record(folder / "speed.csv", speed, ("device", "processor", "threads"))
    record(folder / "scale.csv", scale_rows(experiment, run, target, source), ("processor",))
