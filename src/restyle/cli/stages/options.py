"""What the stage commands share."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from restyle.storage.files import decode

if TYPE_CHECKING:
    from restyle.settings import Strict


app = typer.Typer(
    help="The workflow's steps, to run without Snakemake. `restyle run -np` prints each with its arguments."
    "\n\n\b\nExample:\n  restyle stage subset 0.1 1 --data results/starter/data/products --out tenth.tsv",
    no_args_is_help=True,
)

Out = Annotated[Path, typer.Option(help="Where to write.")]
Data = Annotated[Path, typer.Option(help="The target's prepared data.")]
Source = Annotated[Path | None, typer.Option(help="The source's data, prepared for this target.")]
Judges = Annotated[
    list[str],
    typer.Argument(metavar="KIND=FOLDER ...", help="Judges, and as `success` what the stage predict wrote."),
]
AllReferences = Annotated[Path | None, typer.Option(help="What the stage all-references wrote.")]
Device = Annotated[str, typer.Option(help="auto, cpu or cuda.")]
Threads = Annotated[int | None, typer.Option(min=1, help="Default: all cores.")]

StrictT = TypeVar("StrictT", bound="Strict")


def settings(kind: type[StrictT]) -> StrictT:
    return kind.parse(decode(sys.stdin.buffer.read(), "standard input"), "settings on standard input")


def named_folders(arguments: list[str]) -> dict[str, Path]:
    """From arguments such as `style=results/cpu/judges/style_yelp`."""
    return {name: Path(folder) for name, _, folder in (each.partition("=") for each in arguments)}
