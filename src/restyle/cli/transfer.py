import os
from pathlib import Path
from typing import Annotated

import typer

from restyle.cli.options import Encoding, Endpoint


def transfer(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A model's folder.")],
    to: Annotated[str, typer.Option(metavar="STYLE", help="The style to write in.")],
    file: Annotated[Path | None, typer.Argument(metavar="[FILE]", help="Default: standard input.")] = None,
    column: Annotated[
        str | None, typer.Option(metavar="NAME", help="Of a table. Its rewrites go into a new column.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Default: standard output, for a table as CSV.")
    ] = None,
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
        bool, typer.Option("--json", help="Print an object a line, with its edits or why it has none.")
    ] = False,
    device: Annotated[str, typer.Option(metavar="NAME", help="cpu, cuda, mps or auto.")] = "cpu",
    endpoint: Endpoint = None,
) -> None:
    """Rewrite lines of text, a Markdown file or a column of a table in another style.

    \b
    Examples:
      echo "The sound is great." | restyle transfer my-model --to negative
      restyle transfer my-model reviews.xlsx --to negative --column review --out both.xlsx
    """
    # Before torch is imported. Its threads otherwise spin while they wait, which is slow on a busy machine.
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")
    from restyle.api.model import Request
    from restyle.api.transfer.files import transfer_file

    transfer_file(
        model,
        file,
        Request(to, strength, force, min_confidence, alternatives=as_json),
        column=column,
        out=out,
        encoding=encoding,
        tokenised=tokenised,
        beam=beam,
        device=device,
        endpoint=endpoint,
    )
