from pathlib import Path
from typing import Annotated

import typer

from restyle.cli import options


def judge(
    files: Annotated[
        list[str],
        typer.Argument(metavar="FILE ...", help="One table, or STYLE=FILE for each of two styles."),
    ],
    out: Annotated[Path, typer.Option(metavar="FOLDER", help="Where to write the judge.")],
    encoder: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="Tune this pretrained model, from Hugging Face or a folder. Default: train a TextCNN.",
        ),
    ] = None,
    pairs: options.Pairs = None,
    text_column: options.Column = "text",
    label_column: options.Column = "label",
    style: options.Styles = None,
    ignore: options.Ignore = None,
    cut_into_sentences: options.Cut = False,
    max_words: Annotated[
        int | None, typer.Option(min=1, help="Longer sentences are left out. Default: 100.")
    ] = None,
    encoding: options.Encoding = "utf-8",
    configfile: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Further settings: `judges.style` and `device`.")
    ] = None,
    cores: options.Cores = None,
) -> None:
    """Train a style judge on your own text, for the --judge of score and compare.

    \b
    Examples:
      restyle judge casual=a.txt formal=b.txt --out my-judge
      restyle judge reviews.csv --label-column mood --encoder distilbert/distilroberta-base --out my-judge
    """
    from restyle.api.train.arguments import read_settings
    from restyle.api.train.judge import judge_configuration, train_style_judge

    reading = {
        "text_column": text_column,
        "label_column": label_column,
        "ignore": ignore or [],
        "cut_into_sentences": cut_into_sentences,
        "max_words": max_words,
        "encoding": encoding,
        "pairs": list(pairs) if pairs else None,
    }
    config = judge_configuration(files, style or [], reading, read_settings(configfile), configfile)
    print(train_style_judge(config, out, encoder, cores))
