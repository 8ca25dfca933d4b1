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
      restyle compare mine.txt other.txt --sources in.txt --references ref0.txt ref1.txt --latex
    """
    from restyle.api.compare.files import compare_files
    from restyle.api.compare.table import check_metrics, render
    from restyle.api.score.request import Options, wanted_styles

    if as_json and latex:
        raise typer.BadParameter("Choose either --json or --latex.")
    check_metrics(metric or [])
    entries = compare_files(
        outputs,
        test_set=test_set,
        first=first,
        fractions=fraction or [],
        sources=sources,
        references=references or [],
        to=wanted_styles(to, to_file, encoding),
        encoding=encoding,
        options=Options(say, {"style": judge}, success, lowercase, tokenised, complete_references),
    )
    text = render(entries, test_set, metric or [], "json" if as_json else "latex" if latex else "text")
    typer.echo(text.encode(errors="surrogateescape"), nl=False)
