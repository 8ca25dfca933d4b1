import os
from pathlib import Path
from typing import Annotated

import typer

from restyle.cli.options import Encoding


def transfer(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A model's folder.")],
    to: Annotated[str, typer.Option(metavar="STYLE", help="The style to write in.")],
    file: Annotated[Path | None, typer.Argument(metavar="[FILE]", help="Default: standard input.")] = None,
    beam: Annotated[int | None, typer.Option(min=1, help="Width of the search. Default: the run's.")] = None,
    tokenised: Annotated[
        bool, typer.Option("--tokenised", help="Give the model each line whole, and print its own tokens.")
    ] = False,
    encoding: Encoding = "utf-8",
    strength: Annotated[
        float | None,
        typer.Option(help="For a model with a dial: above 1 changes more of a sentence, and below 1 less."),
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Also rewrite what seems neutral, foreign or in that style.")
    ] = False,
    min_confidence: Annotated[
        float, typer.Option(metavar="P", help="Keep a line as it is if the model is less sure, from 0 to 1.")
    ] = 0,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print an object a line, with edits, confidence and alternatives.")
    ] = False,
    device: Annotated[str, typer.Option(metavar="NAME", help="cpu, cuda or auto.")] = "cpu",
) -> None:
    """Rewrite ordinary text in another style, line for line.

    \b
    Example:
      echo "The sound is great." | restyle transfer my-model --to negative
    """
    # Before torch is imported. Its threads otherwise spin while they wait, which is slow on a busy machine.
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")
    from restyle.api.transfer import Options, rewrite_file

    options = Options(to, beam, strength, device, force, min_confidence, as_json)
    rewrite_file(model, file, options, tokenised, encoding)
