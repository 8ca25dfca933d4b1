from pathlib import Path
from typing import Annotated

import typer

from restyle.cli.stages import Device, Threads


def benchmark(
    config: Annotated[Path, typer.Option(help="An experiment whose data is prepared.")] = Path(
        "config/cpu.yaml"
    ),
    out: Annotated[Path, typer.Option(help="Folder of speed.csv and scale.csv.")] = Path("results/reference"),
    device: Device = "auto",
    threads: Threads = None,
    rounds: Annotated[int, typer.Option(min=1, help="Timed steps of each kind.")] = 7,
) -> None:
    """Time restyle beside plain PyTorch, and measure memory. `make benchmark` prepares the data first."""
    from restyle.benchmarks.record import run_benchmarks

    run_benchmarks(config, out, device, threads, rounds)
    print(f"Wrote {out / 'speed.csv'} and {out / 'scale.csv'}.")
