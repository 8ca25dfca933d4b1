from pathlib import Path
from typing import Annotated

import typer

from restyle.cli import options
from restyle.cli.logs import say


def compare(
    outputs: Annotated[
        list[Path],
        typer.Argument(
            metavar="OUTPUTS ...", help="A file for each system. All are tested against the first."
        ),
    ],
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
        list[str] | None, typer.Option("--name", metavar="LABEL ...", help="A label for each of your files.")
    ] = None,
    sources: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Or the inputs of your own test set.")
    ] = None,
    references: options.References = None,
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
    """
    from restyle.api.compare.files import compare_files, labelled
    from restyle.api.compare.table import check_metrics, render
    from restyle.api.score.request import Options, wanted_styles

    if as_json and latex:
        raise typer.BadParameter("Choose either --json or --latex.")
    if labels and len(labels) != len(outputs):
        raise typer.BadParameter(f"--name has {len(labels)} labels for {len(outputs)} files.")
    check_metrics(metric or [])
    entries = compare_files(
        outputs,
        test_set=test_set,
        first=first,
        fractions=fraction or [],
        others=others or [],
        sources=sources,
        references=references or [],
        to=wanted_styles(to, to_file, encoding),
        encoding=encoding,
        options=Options(say, {"style": judge}, success, lowercase, tokenised, complete_references),
    )
    form = "json" if as_json else "latex" if latex else "text"
    text = render(labelled(entries, labels or []), test_set, metric or [], form, bool(others or fraction))
    typer.echo(text.encode(errors="surrogateescape"), nl=False)
