import csv
import json
import shutil
import subprocess
from pathlib import Path
from typing import Annotated, Any

import typer

from restyle.cli.options import Encoding
from restyle.cli.run import PACKAGED, snakemake_command
from restyle.errors import RestyleError
from restyle.files import atomic, read_lines, write_text

TARGET, SOURCE = "corpus", "source"


def train(
    files: Annotated[
        list[str],
        typer.Argument(
            metavar="FILE ...", help="One CSV, TSV or JSON Lines file, or STYLE=FILE for each style."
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
        typer.Option(metavar="STYLE=LABEL,...", help="Name a table's labels. Give it twice."),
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
    if out.exists() and (out.is_file() or any(out.iterdir())):
        raise RestyleError(f"{out} exists already. Choose another --out, or delete it.")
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
    _train(_with_settings(axes | {"corpora": corpora}, configfile), out, cores)


def _named(argument: str) -> tuple[str, str]:
    name, equals, value = argument.partition("=")
    return (name, value) if equals else (name, name)


def _files(arguments: list[str]) -> str | dict[str, str]:
    """A file that is given without a style has that of its name."""
    if len(arguments) == 1:
        return str(Path(arguments[0]).absolute())
    named = ((Path(each).stem, each) if Path(each).exists() else _named(each) for each in arguments)
    files = {style: str(Path(path).expanduser().absolute()) for style, path in named}
    if len(files) != 2 or len(arguments) != 2:
        raise RestyleError("Give one table, or two files of different styles as STYLE=FILE STYLE=FILE.")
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


def _train(config: dict[str, Any], out: Path, cores: int | None) -> None:
    from restyle.config.experiment import Experiment
    from restyle.config.layers import completed
    from restyle.planning.layout import Layout

    folder = PACKAGED / "config"
    experiment = Experiment.load(completed(config, folder), folder / "datasets.yaml")
    first = experiment.runs()[0]
    if (extra := experiment.settings(first).extra()) and not extra.installed():
        raise RestyleError(f"Cannot train with these settings. {extra.advice()}")
    work = out.absolute().with_name(f"{out.absolute().name}.unfinished")
    run = Layout(experiment.name).run(first.name)
    write_text(work / "config.json", json.dumps(config))
    options = ["--cores", str(cores or "all"), "--configfile", "config.json", "--quiet", "rules", "progress"]
    command = snakemake_command([f"{run}/scores.csv", "--nolock", "--rerun-incomplete", *options])
    if subprocess.run(command, cwd=work).returncode:
        raise RestyleError(f"Training stopped, for the reason above. Its finished steps are kept in {work}.")
    scores = next(csv.DictReader(read_lines(work / run / "scores.csv")))
    with atomic(out) as partial:
        shutil.copytree(work / run / "model", partial, ignore=shutil.ignore_patterns(".*"))
    shutil.rmtree(work)
    print(
        f"Wrote {out}, with the styles {' and '.join(experiment.datasets[TARGET].styles)}. Of the test "
        f"sentences, {float(scores['s_acc']):.1f}% get the wanted style, and self-BLEU is "
        f"{float(scores['self_bleu']):.1f}."
    )
