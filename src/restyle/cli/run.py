import os
import sys
from collections.abc import Sequence
from pathlib import Path

from restyle.installed import CONFIGS, PACKAGED


def snakemake_command(arguments: Sequence[str]) -> list[str]:
    """`config/<name>.yaml` and the profile `cluster` are the packaged ones, unless they are here too."""
    shipped = {f"config/{path.name}": path for path in CONFIGS.glob("*.yaml")}
    shipped["cluster"] = PACKAGED / "workflow/profiles/cluster"
    command = [sys.executable, "-m", "snakemake", "--snakefile", str((PACKAGED / "Snakefile").resolve())]
    for before, argument in zip(["", *arguments], arguments, strict=False):
        option, equals, name = argument.rpartition("=") if argument.startswith("--") else ("", "", argument)
        meant = name in shipped and (name != "cluster" or "--profile" in (before, option))
        command.append(f"{option}{equals}{shipped[name]}" if meant and not Path(name).exists() else argument)
    return command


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
