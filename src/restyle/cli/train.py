from pathlib import Path
from typing import Annotated

import typer

from restyle.cli.options import Encoding


def train(
    files: Annotated[
        list[str],
        typer.Argument(
            metavar="FILE ...",
            help="One table (CSV, TSV, JSON, Excel or Parquet), or STYLE=FILE for each of two styles.",
        ),
    ],
    out: Annotated[Path, typer.Option(metavar="FOLDER", help="Where to write the model.")],
    method: Annotated[
        str | None, typer.Option(metavar="NAME", help="Default: restyle, or rewriter with --pairs.")
    ] = None,
    pairs: Annotated[
        tuple[str, str] | None,
        typer.Option(metavar="FROM TO", help="A table's column of sentences, and that of their rewrites."),
    ] = None,
    quick: Annotated[bool, typer.Option("--quick", help="A rough model in about two minutes.")] = False,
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
    cores: Annotated[int | None, typer.Option(min=1, help="Default: all, up to four.")] = None,
) -> None:
    """Train one method on your own text. An interrupted command goes on where it was.

    \b
    Examples:
      restyle train reviews.csv --label-column mood --method restyle --out my-model
      restyle train rude=a.txt polite=b.txt --method rewriter --out my-model
      restyle train edits.xlsx --pairs draft final --out my-model
    """
    from restyle.api.train.arguments import configuration, default_method, read_settings
    from restyle.api.train.one_model import train_one

    reading = {
        "text_column": text_column,
        "label_column": label_column,
        "ignore": ignore or [],
        "cut_into_sentences": cut_into_sentences,
        "max_words": max_words,
        "encoding": encoding,
        "pairs": list(pairs) if pairs else None,
    }
    method, settings = method or default_method(paired=bool(pairs)), read_settings(configfile)
    config = configuration(files, method, source, seed, style or [], reading, settings, configfile)
    print(train_one(config, out, cores, quick))
