from pathlib import Path
from typing import Annotated

import typer

from restyle.cli import options


def train(
    out: Annotated[Path, typer.Option(metavar="FOLDER", help="Where to write the model.")],
    files: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="FILE ...",
            help="One table (CSV, TSV, JSON, Excel or Parquet), or STYLE=FILE for each of two styles. "
            "The method prompted needs none.",
        ),
    ] = None,
    method: Annotated[
        str | None, typer.Option(metavar="NAME", help="Default: restyle, or rewriter with --pairs.")
    ] = None,
    pairs: options.Pairs = None,
    quick: Annotated[bool, typer.Option("--quick", help="A rough model in about two minutes.")] = False,
    text_column: options.Column = "text",
    label_column: options.Column = "label",
    style: options.Styles = None,
    ignore: options.Ignore = None,
    source: Annotated[
        str,
        typer.Option(
            metavar="NAME|FILE", help="For a method that uses one: a data set, or a table like FILE."
        ),
    ] = "imdb",
    cut_into_sentences: options.Cut = False,
    max_words: Annotated[
        int | None,
        typer.Option(min=1, help="Longer sentences are left out. Default: 20, or 100 with --pairs."),
    ] = None,
    instruction: Annotated[
        str | None, typer.Option(metavar="TEXT", help="For the method prompted: what its model is told.")
    ] = None,
    model: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Its model: at the endpoint, or on Hugging Face or in a folder."),
    ] = None,
    endpoint: options.Endpoint = None,
    encoding: options.Encoding = "utf-8",
    seed: Annotated[int, typer.Option(min=0)] = 1,
    configfile: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Further settings, such as `training` or `device`.")
    ] = None,
    cores: options.Cores = None,
) -> None:
    """Train one method on your own text. An interrupted command goes on where it was.

    \b
    Examples:
      restyle train reviews.csv --label-column mood --method restyle --out my-model
      restyle train rude=a.txt polite=b.txt --method rewriter --out my-model
      restyle train edits.xlsx --pairs draft final --out my-model
      restyle train --method prompted --style casual --style formal --out teacher
    """
    from restyle.api.train.arguments import configuration, default_method, read_settings, with_prompt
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
    settings = with_prompt(settings, method, instruction, model, endpoint)
    if not files:
        from restyle.api.train.without_corpus import make_model

        print(make_model(method, style or [], settings, out))
        return
    config = configuration(files, method, source, seed, style or [], reading, settings, configfile)
    print(train_one(config, out, cores, quick))
