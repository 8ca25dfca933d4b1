"""Options that several commands have."""

from pathlib import Path
from typing import Annotated

import typer

from restyle.decoding import check_encoding


def _encoding(name: str) -> str:
    try:
        return check_encoding(name)
    except ValueError as error:
        raise typer.BadParameter(str(error)) from None


Encoding = Annotated[
    str, typer.Option(metavar="NAME", callback=_encoding, help="Of your files, such as cp1252 or utf-16.")
]
ContentJudge = Annotated[Path | None, typer.Option(help="A content judge's folder, for content.")]
StrengthJudge = Annotated[Path | None, typer.Option(help="A strength judge's folder, for strength.")]
FluencyJudge = Annotated[Path | None, typer.Option(help="A fluency judge's folder, for perplexity.")]
