"""The arguments of `restyle train` as a configuration with one run."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from restyle.errors import RestyleError

TARGET, SOURCE = "corpus", "source"


def configuration(
    files: list[str],
    method: str,
    source: str,
    seed: int,
    styles: list[str],
    reading: Mapping[str, Any],
    configfile: Path | None,
) -> dict[str, Any]:
    """`reading` has the keys of a corpus that say how its files are read, and `styles` has STYLE=LABEL,..."""
    labels = {name: given.split(",") for name, given in map(_named, styles)}
    reading = {**reading, "styles": labels or None}
    corpora = {TARGET: {"train": _files(files), **reading}}
    if Path(source).is_file():
        corpora[SOURCE] = {"train": _files([source]), **reading}
        source = SOURCE
    axes = {"methods": [method], "sources": [source], "targets": [TARGET], "fractions": [1], "seeds": [seed]}
    return _with_settings(axes | {"corpora": corpora}, configfile)


def _named(argument: str) -> tuple[str, str]:
    name, equals, value = argument.partition("=")
    return (name, value) if equals else (name, name)


def _files(arguments: list[str]) -> str | dict[str, str]:
    """A file that is given without a style has that of its name."""
    if len(arguments) == 1:
        return str(Path(arguments[0]).absolute())
    named = (
        (Path(each.removesuffix(".gz")).stem, each) if Path(each).exists() else _named(each)
        for each in arguments
    )
    files = {style: str(Path(path).expanduser().absolute()) for style, path in named}
    if len(files) != 2 or len(arguments) != 2:
        raise RestyleError(
            "restyle transfers between two styles. "
            "Give one table, or two files of different styles as STYLE=FILE STYLE=FILE."
        )
    return files


def _with_settings(own: dict[str, Any], path: Path | None) -> dict[str, Any]:
    try:
        settings = yaml.safe_load(path.read_bytes()) if path else None
    except yaml.YAMLError as error:
        raise RestyleError(f"{path} is not YAML: {error}") from error
    if not isinstance(settings, dict | None):
        raise RestyleError(f"{path}, line 1: expected settings, such as `training: ...`.")
    if taken := {"studies", "variants", "exclude", *own} & (settings or {}).keys():
        raise RestyleError(
            f"{path}: `{min(taken)}` is not for restyle train. Use its options, or restyle run."
        )
    return (settings or {}) | own
