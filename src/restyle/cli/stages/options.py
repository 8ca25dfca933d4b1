"""What the stage commands share."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from restyle.decoding import decode

if TYPE_CHECKING:
    from restyle.config.base import Strict

app = typer.Typer(
    help="The workflow's steps, to run without Snakemake. `restyle run -np` prints each with its arguments."
    "\n\n\b\nExample:\n  restyle stage subset 0.1 1 --data results/starter/data/products --out tenth.tsv",
    no_args_is_help=True,
)

Out = Annotated[Path, typer.Option(help="Where to write.")]
Data = Annotated[Path, typer.Option(help="The target's prepared data.")]
Source = Annotated[Path | None, typer.Option(help="The source's data, prepared for this target.")]
Device = Annotated[str, typer.Option(help="auto, cpu or cuda.")]
Threads = Annotated[int | None, typer.Option(min=1, help="Default: all cores.")]

StrictT = TypeVar("StrictT", bound="Strict")


def settings(kind: type[StrictT]) -> StrictT:
    return kind.parse(decode(sys.stdin.buffer.read(), "standard input"), "settings on standard input")
