"""The commands for people's own text: train, transfer, judge, score and compare."""

import json
import os
from pathlib import Path
from typing import Annotated

import typer

from restyle.cli import options
from restyle.cli.options import say

OutputsColumn = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Of the outputs, in a table. Default: the only one with text."),
]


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
    from restyle.toolkit.api.arguments import (
        UserCorpus,
        configuration,
        default_method,
        read_settings,
        with_prompt,
    )
    from restyle.toolkit.api.train import make_prompted_model, train_one

    method = method or default_method(paired=bool(pairs))
    settings = with_prompt(read_settings(configfile), method, instruction, model, endpoint)
    if not files:
        print(make_prompted_model(method, style or [], settings, out))
        return
    corpus = UserCorpus(
        files, max_words, cut_into_sentences, pairs, text_column, label_column, style, ignore, encoding
    )
    print(train_one(configuration(corpus, method, source, seed, settings, configfile), out, cores, quick))


def transfer(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A model's folder.")],
    to: Annotated[str, typer.Option(metavar="STYLE", help="The style to write in.")],
    file: Annotated[Path | None, typer.Argument(metavar="[FILE]", help="Default: standard input.")] = None,
    column: Annotated[
        str | None, typer.Option(metavar="NAME", help="Of a table. Its rewrites go into a new column.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Default: standard output, for a table as CSV.")
    ] = None,
    beam: Annotated[int | None, typer.Option(min=1, help="Width of the search. Default: the run's.")] = None,
    tokenised: Annotated[
        bool, typer.Option("--tokenised", help="Give the model each line whole, and print its own tokens.")
    ] = False,
    encoding: options.Encoding = "utf-8",
    strength: Annotated[
        float | None,
        typer.Option(help="For a model with a dial: above 1 changes more of a sentence, and below 1 less."),
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Also rewrite what seems neutral, foreign or in that style.")
    ] = False,
    min_confidence: Annotated[
        float, typer.Option(metavar="P", help="Keep a line as it is if the model is less sure, from 0 to 1.")
    ] = 0,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print an object a line, with its edits or why it has none.")
    ] = False,
    device: Annotated[str, typer.Option(metavar="NAME", help="cpu, cuda, mps or auto.")] = "cpu",
    endpoint: options.Endpoint = None,
) -> None:
    """Rewrite lines of text, a Markdown file or a column of a table in another style.

    \b
    Examples:
      echo "The sound is great." | restyle transfer my-model --to negative
      restyle transfer my-model reviews.xlsx --to negative --column review --out both.xlsx
    """
    # Before torch is imported. Its threads otherwise spin while they wait, which is slow on a busy machine.
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")
    from restyle.toolkit.api.model import Request
    from restyle.toolkit.api.transfer import transfer_file

    transfer_file(
        model,
        file,
        Request(to, strength, force, min_confidence, alternatives=as_json),
        column=column,
        out=out,
        encoding=encoding,
        tokenised=tokenised,
        beam=beam,
        device=device,
        endpoint=endpoint,
    )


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
    from restyle.toolkit.api.arguments import UserCorpus, read_settings
    from restyle.toolkit.api.judge import train_style_judge

    corpus = UserCorpus(
        files, max_words, cut_into_sentences, pairs, text_column, label_column, style, ignore, encoding
    )
    print(train_style_judge(corpus, out, encoder, read_settings(configfile), configfile, cores))


def score(
    outputs: Annotated[
        Path, typer.Argument(metavar="OUTPUTS", help="Transferred sentences, one a line, or a table.")
    ],
    sources: Annotated[Path, typer.Option(metavar="FILE", help="The inputs, line for line.")],
    references: options.References = None,
    column: OutputsColumn = None,
    judge: options.Judge = None,
    to: options.To = None,
    to_file: options.ToFile = None,
    domain_judge: Annotated[Path | None, typer.Option(help="A domain judge's folder, for D-acc.")] = None,
    content_judge: options.ContentJudge = None,
    strength_judge: options.StrengthJudge = None,
    fluency_judge: options.FluencyJudge = None,
    lowercase: options.Lowercase = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    tokenised: options.Tokenised = False,
    encoding: options.Encoding = "utf-8",
    complete_references: options.CompleteReferences = False,
    success: options.Success = False,
    per_sentence: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write each line's own scores there, as CSV.")
    ] = None,
) -> None:
    """Score line-aligned files. Lines that are not tokenised yet are tokenised first.

    \b
    Examples:
      restyle score out.txt --sources in.txt --references ref0.txt ref1.txt --json
      restyle score out.txt --sources in.txt --to positive --success --per-sentence lines.csv
    """
    from restyle.toolkit.api.score import Options, as_text, score_files, wanted_styles

    judges = {
        "style": judge,
        "domain": domain_judge,
        "content": content_judge,
        "strength": strength_judge,
        "fluency": fluency_judge,
    }
    chosen = Options(say, judges, success, lowercase, tokenised, complete_references, column)
    paths = [outputs, sources, *(references or [])]
    scores = score_files(paths, wanted_styles(to, to_file, encoding), encoding, per_sentence, chosen)
    print(json.dumps(scores) if as_json else as_text(scores))


def compare(
    outputs: Annotated[
        list[Path],
        typer.Argument(
            metavar="OUTPUTS ...",
            help="A file or a run's folder for each system. All are tested against the first.",
        ),
    ],
    seeds: Annotated[
        int, typer.Option(min=1, metavar="N", help="Each N outputs in turn are the seeds of one system.")
    ] = 1,
    test_set: Annotated[
        str | None, typer.Option(metavar="NAME", help="Such as yelp or amazon. It adds the known systems.")
    ] = None,
    first: Annotated[
        str | None,
        typer.Option(
            metavar="STYLE", help="Of the test sentences that your files start with. Default: found."
        ),
    ] = None,
    fraction: Annotated[
        list[float] | None,
        typer.Option(
            min=0, max=1, help="Add the systems trained on this share of the data. Default: 1 and 0.01."
        ),
    ] = None,
    others: Annotated[
        list[str] | None,
        typer.Option(
            "--with",
            metavar="SYSTEM ...",
            help="The other rows, such as tsst or dast@1%, or all. Default: the best few published.",
        ),
    ] = None,
    labels: Annotated[
        list[str] | None, typer.Option("--name", metavar="LABEL ...", help="A label for each system.")
    ] = None,
    sources: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Or the inputs of your own test set.")
    ] = None,
    references: options.References = None,
    column: OutputsColumn = None,
    judge: options.Judge = None,
    to: options.To = None,
    to_file: options.ToFile = None,
    success: options.Success = False,
    metric: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A column. Give it for each.")
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print a list with an object for each system.")
    ] = False,
    latex: Annotated[bool, typer.Option("--latex", help="Print a table for a paper.")] = False,
    lowercase: options.Lowercase = False,
    tokenised: options.Tokenised = False,
    complete_references: options.CompleteReferences = False,
    encoding: options.Encoding = "utf-8",
) -> None:
    """Compare systems in one table, with intervals and paired tests. It trains no transfer model.

    \b
    Examples:
      restyle compare mine.txt other.txt --test-set yelp
      restyle compare mine.txt --name Ours --test-set yelp --with tsst lewis human --latex
      restyle compare mine.txt other.txt --sources in.txt --references ref0.txt ref1.txt --latex
      restyle compare a1.txt a2.txt b1.txt b2.txt --seeds 2 --name A B --test-set yelp
      restyle compare results/cpu/runs/{dast,finetune}_imdb_yelp_1pct_seed{1,2,3} --seeds 3
    """
    from restyle.toolkit.api.compare import compare_systems
    from restyle.toolkit.api.comparison_table import check_metrics, render
    from restyle.toolkit.api.score import Options, wanted_styles

    if as_json and latex:
        raise typer.BadParameter("Choose either --json or --latex.")
    check_metrics(metric or [])
    entries = compare_systems(
        outputs,
        Options(say, {"style": judge}, success, lowercase, tokenised, complete_references, column),
        seeds=seeds,
        labels=labels or [],
        test_set=test_set,
        first=first,
        fractions=fraction or [],
        others=others or [],
        sources=sources,
        references=references or [],
        to=wanted_styles(to, to_file, encoding),
        encoding=encoding,
    )
    form = "json" if as_json else "latex" if latex else "text"
    text = render(entries, test_set, metric or [], form, bool(others or fraction))
    typer.echo(text.encode(errors="surrogateescape"), nl=False)
