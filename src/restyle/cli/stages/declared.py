"""The stage commands whose names or options follow from what methods declare."""

import inspect
from collections.abc import Callable, Mapping
from functools import cache, partial
from pathlib import Path
from typing import Annotated, Any

import typer

from restyle.cli.stages.options import Data
from restyle.cli.stages.outputs import score
from restyle.cli.stages.training import SelectingJudge, shared_job, train
from restyle.methods import all_shared_jobs

REQUIRED = inspect.Parameter.empty


@cache
def declared_commands() -> dict[str, Any]:
    jobs = all_shared_jobs()
    folders = {
        name: (Annotated[Path | None, typer.Option(help=f"What the stage {job.command} wrote.")], None)
        for name, job in jobs.items()
    }
    lent = {name: option for name, option in folders.items() if jobs[name].opener}
    commands = {"train": _command("train", train, folders), "score": _command("score", score, lent)}
    for job in jobs.values():
        kinds: dict[str, object] = {"data": Data, "judge": SelectingJudge}
        reads = {name: (kinds.get(name, Path), REQUIRED) for name in job.read_names()}
        commands.setdefault(job.command, _command(job.command, shared_job, reads, job))
    return commands


def _command(
    name: str, function: Callable[..., None], more: Mapping[str, tuple[object, object]], *given: object
) -> Any:
    """A command in which the function's `**` stands for `more` parameters, each with its type and default."""
    bound = partial(function, *given)
    own = [each for each in inspect.signature(bound).parameters.values() if each.kind != each.VAR_KEYWORD]
    parameters = [each.replace(kind=each.KEYWORD_ONLY) for each in own]
    parameters += [
        inspect.Parameter(key, inspect.Parameter.KEYWORD_ONLY, annotation=kind, default=default)
        for key, (kind, default) in more.items()
    ]

    def command(**values: object) -> None:
        bound(**values)

    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {each.name: each.annotation for each in parameters}
    app = typer.Typer(add_completion=False, rich_markup_mode=None)
    app.command(name, help=function.__doc__)(command)
    return typer.main.get_command(app)
