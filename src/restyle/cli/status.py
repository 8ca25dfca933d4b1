import json
from pathlib import Path
from typing import Annotated

import typer


def status(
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
      restyle status --configfile config/paper.yaml --measure
    """
    from restyle.api.status.report import as_text, status_of

    found = status_of(configfile or [], config or [], measure, jobs)
    print(json.dumps(found) if as_json else as_text(found))
