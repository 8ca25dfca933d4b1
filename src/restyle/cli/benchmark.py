from pathlib import Path
from typing import Annotated, Literal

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
    only: Annotated[
        Literal["dast", "step", "scale", "wmd", "editor", "rewriter"] | None,
        typer.Option(help="One group alone."),
    ] = None,
) -> None:
    """Time restyle beside plain PyTorch, gensim and transformers. `make benchmark` prepares for it.

    \b
    Example:
      restyle benchmark --only dast --threads 1
    """
    from restyle.benchmarks.record import run_benchmarks

    run_benchmarks(config, out, device, threads, rounds, only)
    files = {"scale": ["scale"], None: ["speed", "scale"]}.get(only, ["speed"])
    print(f"Wrote {' and '.join(f'{out / name}.csv' for name in files)}.")
