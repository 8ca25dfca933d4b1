import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from restyle.cli.options import ContentJudge, Encoding, FluencyJudge, StrengthJudge


def score(
    outputs: Annotated[Path, typer.Argument(metavar="OUTPUTS", help="Transferred sentences, one a line.")],
    sources: Annotated[Path, typer.Option(metavar="FILE", help="The inputs, line for line.")],
    references: Annotated[
        list[Path] | None, typer.Option(metavar="FILE ...", help="One or more files of human rewrites.")
    ] = None,
    judge: Annotated[
        Path | None, typer.Option(help="A style judge's folder, for S-acc and the G-scores.")
    ] = None,
    to: Annotated[
        str | None, typer.Option(metavar="STYLE", help="The style that all outputs should have.")
    ] = None,
    to_file: Annotated[Path | None, typer.Option(metavar="FILE", help="Or that style for each line.")] = None,
    domain_judge: Annotated[Path | None, typer.Option(help="A domain judge's folder, for D-acc.")] = None,
    content_judge: ContentJudge = None,
    strength_judge: StrengthJudge = None,
    fluency_judge: FluencyJudge = None,
    lowercase: Annotated[bool, typer.Option("--lowercase", help="Ignore case.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    tokenised: Annotated[bool, typer.Option("--tokenised", help="Split every file at spaces only.")] = False,
    encoding: Encoding = "utf-8",
    complete_references: Annotated[
        bool,
        typer.Option(
            "--complete-references",
            help="Prepare raw references as the tables do for Yelp and Amazon: add the source's final mark.",
        ),
    ] = False,
) -> None:
    """Score line-aligned files. Lines that are not tokenised yet are tokenised first.

    \b
    Example:
      restyle score out.txt --sources in.txt --references ref0.txt ref1.txt --json
    """
    from restyle.metrics.files import as_text, score_files

    judges = {
        "style": judge,
        "domain": domain_judge,
        "content": content_judge,
        "strength": strength_judge,
        "fluency": fluency_judge,
    }
    scores = score_files(
        outputs,
        sources,
        references or [],
        judges,
        to=to,
        to_file=to_file,
        lowercase=lowercase,
        tokenised=tokenised,
        complete_references=complete_references,
        encoding=encoding,
        say=lambda message: print(message, file=sys.stderr),
    )
    print(json.dumps(scores) if as_json else as_text(scores))


def spread_references(arguments: list[str]) -> list[str]:
    """Turn `--references A B` into `--references A --references B`, the only form that Typer takes."""
    spread: list[str] = []
    for argument in arguments:
        if spread[-2:-1] == ["--references"] and not argument.startswith("-"):
            spread.append("--references")
        spread.append(argument)
    return spread
