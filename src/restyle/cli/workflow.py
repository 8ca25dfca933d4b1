"""The commands for a whole experiment: run, status and benchmark."""

import argparse
import json
import os
import sys
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Annotated, Literal

import typer

from restyle.cli.options import Device, Threads
from restyle.installed import CONFIGS, PACKAGED


def snakemake_command(arguments: Sequence[str]) -> list[str]:
    """Build Snakemake's command line.

    `config/<name>.yaml` and the profile `cluster` are the packaged ones, unless the current folder has them
    too.
    """
    shipped = {f"config/{path.name}": path for path in CONFIGS.glob("*.yaml")}
    shipped["cluster"] = PACKAGED / "workflow/profiles/cluster"
    command = [sys.executable, "-m", "snakemake"]
    arguments = _merged(arguments, ["--snakefile", str((PACKAGED / "Snakefile").resolve())])
    for before, argument in zip(["", *arguments], arguments, strict=False):
        option, equals, name = argument.rpartition("=") if argument.startswith("--") else ("", "", argument)
        meant = name in shipped and (name != "cluster" or "--profile" in (before, option))
        command.append(f"{option}{equals}{shipped[name]}" if meant and not Path(name).exists() else argument)
    return command


def _merged(arguments: Sequence[str], between: list[str]) -> list[str]:
    """Put `between` first, after one option for all the values of a repeated `--configfile` or `--config`.

    Snakemake would keep only the last of each.
    """
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, prog="restyle run")
    parser.add_argument("--configfile", "--configfiles", nargs="+", action="append", default=[])
    parser.add_argument("--config", "-C", nargs="*", action="append", default=[])
    found, rest = parser.parse_known_args(arguments)
    if len(found.configfile) < 2 and len(found.config) < 2:
        return [*between, *arguments]
    merged = [[f"--{name}", *chain(*values)] for name, values in vars(found).items() if values]
    return [*chain(*merged), *between, *rest]


def run() -> None:
    """Run the workflow in this folder. Targets and options go to Snakemake.

    Without a configuration, it runs the starter experiment.

    \b
    Examples:
      restyle run --cores 2
      restyle run --cores 2 --configfile my.yaml
      restyle run main --profile cluster --configfile config/cpu.yaml
    """
    # As typed, since Typer drops a "--".
    os.execv(sys.executable, snakemake_command(sys.argv[sys.argv.index("run") + 1 :]))


def status(
    studies: Annotated[
        list[str] | None, typer.Argument(metavar="[STUDY]...", help="Only these studies, or paper_tables.")
    ] = None,
    configfile: Annotated[
        list[Path] | None, typer.Option(metavar="FILE ...", help="As for restyle run. Default: the starter.")
    ] = None,
    config: Annotated[list[str] | None, typer.Option(metavar="KEY=VALUE ...", help="The same.")] = None,
    measure: Annotated[
        bool, typer.Option("--measure", help="Time a few steps of each method, for the estimate.")
    ] = False,
    jobs: Annotated[
        int | None,
        typer.Option(min=1, help="Jobs that will run side by side. Default: what this machine has room for."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Show what an experiment has finished, is running, has failed and still needs, and how long that takes.

    \b
    Example:
      restyle status main curves --configfile config/paper.yaml
    """
    from restyle.toolkit.api.status import as_text, status_of

    found = status_of(configfile or [], config or [], measure, jobs, studies or [])
    print(json.dumps(found) if as_json else as_text(found))


def benchmark(
    config: Annotated[Path, typer.Option(help="An experiment whose data is prepared.")] = Path(
        "config/cpu.yaml"
    ),
    out: Annotated[Path, typer.Option(help="Folder of the CSV files.")] = Path("results/reference"),
    device: Device = "auto",
    threads: Threads = None,
    rounds: Annotated[int, typer.Option(min=1, help="Timed steps of each kind.")] = 7,
    only: Annotated[
        Literal["dast", "step", "scale", "wmd", "features", "rewriter"] | None,
        typer.Option(help="One group alone."),
    ] = None,
) -> None:
    """Time restyle beside plain PyTorch and its peers. `make benchmark` prepares for it.

    \b
    Example:
      restyle benchmark --only dast --threads 1
    """
    from restyle.benchmarks.record import run_benchmarks

    run_benchmarks(config, out, device, threads, rounds, only)
    own = {"scale": ["scale"], "features": ["features"], "rewriter": ["features"]}
    files = own.get(only, ["speed"]) if only else ["speed", "scale", "features"]
    print(f"Wrote {' and '.join(f'{out / name}.csv' for name in files)}.")
