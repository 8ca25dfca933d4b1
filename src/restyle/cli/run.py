import os
import sys

from restyle.api.train.snakemake import snakemake_command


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
