from pathlib import Path
from typing import Annotated, Any

import typer

from restyle.cli.options import Encoding
from restyle.errors import RestyleError

TARGET, SOURCE = "corpus", "source"


def train(
    files: Annotated[
        list[str],
        typer.Argument(
            metavar="FILE ...",
            help="One table (CSV, TSV, JSON, Excel or Parquet), or STYLE=FILE for each of two styles.",
        ),
    ],
    method: Annotated[
        str, typer.Option(metavar="NAME", help="Such as restyle, or controlgen for much text.")
    ],
    out: Annotated[Path, typer.Option(metavar="FOLDER", help="Where to write the model.")],
    text_column: Annotated[str, typer.Option(metavar="NAME", help="Of a table.")] = "text",
    label_column: Annotated[str, typer.Option(metavar="NAME", help="Of a table.")] = "label",
    style: Annotated[
        list[str] | None,
        typer.Option(metavar="STYLE=LABEL,...", help="Pick or name a table's labels. Give it twice."),
    ] = None,
    ignore: Annotated[list[str] | None, typer.Option(metavar="LABEL", help="Leave its rows out.")] = None,
    source: Annotated[
        str,
        typer.Option(
            metavar="NAME|FILE", help="For a method that uses one: a data set, or a table like FILE."
        ),
    ] = "imdb",
    cut_into_sentences: Annotated[
        bool, typer.Option("--cut-into-sentences", help="For texts of several sentences.")
    ] = False,
    max_words: Annotated[int, typer.Option(min=1, help="Longer sentences are left out.")] = 20,
    encoding: Encoding = "utf-8",
    seed: Annotated[int, typer.Option(min=0)] = 1,
    configfile: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Further settings, such as `training` or `device`.")
    ] = None,
    cores: Annotated[int | None, typer.Option(min=1, help="Default: all.")] = None,
) -> None:
    """Train one method on your own text. An interrupted command goes on where it was.

    \b
    Examples:
      restyle train reviews.csv --label-column mood --method restyle --out my-model
      restyle train rude=a.txt polite=b.txt --method controlgen --out my-model
    """
    from restyle.running.one_model import train_one

    reading = {
        "text_column": text_column,
        "label_column": label_column,
        "styles": {name: labels.split(",") for name, labels in map(_named, style)} if style else None,
        "ignore": ignore or [],
        "cut_into_sentences": cut_into_sentences,
        "max_words": max_words,
        "encoding": encoding,
    }
    corpora = {TARGET: {"train": _files(files), **reading}}
    if Path(source).is_file():
        corpora[SOURCE], source = {"train": _files([source]), **reading}, SOURCE
    axes = {"methods": [method], "sources": [source], "targets": [TARGET], "fractions": [1], "seeds": [seed]}
    print(train_one(_with_settings(axes | {"corpora": corpora}, configfile), out, cores))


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
    import yaml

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
