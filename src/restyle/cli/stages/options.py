"""What the stage commands share."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer
from typer.core import TyperGroup

from restyle.storage.decoding import decode

if TYPE_CHECKING:
    from restyle.settings import Strict


class Stages(TyperGroup):
    """It also has the commands that follow from declarations, and reads those only when it must."""

    def list_commands(self, ctx: Any) -> list[str]:
        from restyle.cli.stages.declared import declared_commands

        return list(dict.fromkeys([*super().list_commands(ctx), *declared_commands()]))

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if command := super().get_command(ctx, cmd_name):
            return command
        from restyle.cli.stages.declared import declared_commands

        return declared_commands().get(cmd_name)


app = typer.Typer(
    cls=Stages,
    help="The workflow's steps, to run without Snakemake. `restyle run -np` prints each with its arguments."
    "\n\n\b\nExample:\n  restyle stage subset 0.1 1 --data results/starter/data/products --out tenth.tsv",
    no_args_is_help=True,
)

Out = Annotated[Path, typer.Option(help="Where to write.")]
Data = Annotated[Path, typer.Option(help="The target's prepared data.")]
Source = Annotated[Path | None, typer.Option(help="The source's data, prepared for this target.")]
Predictions = Annotated[Path | None, typer.Option(help="What the stage predict or read-rated wrote.")]
AllReferences = Annotated[Path | None, typer.Option(help="What the stage all-references wrote.")]
Device = Annotated[str, typer.Option(help="auto, cpu or cuda.")]
Threads = Annotated[int | None, typer.Option(min=1, help="Default: all cores.")]

StrictT = TypeVar("StrictT", bound="Strict")


def settings(kind: type[StrictT]) -> StrictT:
    return kind.parse(decode(sys.stdin.buffer.read(), "standard input"), "settings on standard input")
