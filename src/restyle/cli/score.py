import json
from pathlib import Path
from typing import Annotated

import typer

from restyle.cli import options
from restyle.cli.logs import say


def score(
    outputs: Annotated[Path, typer.Argument(metavar="OUTPUTS", help="Transferred sentences, one a line.")],
    sources: Annotated[Path, typer.Option(metavar="FILE", help="The inputs, line for line.")],
    references: options.References = None,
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
    from restyle.api.score.files import as_text, score_files
    from restyle.api.score.request import Options, wanted_styles

    judges = {
        "style": judge,
        "domain": domain_judge,
        "content": content_judge,
        "strength": strength_judge,
        "fluency": fluency_judge,
    }
    chosen = Options(say, judges, success, lowercase, tokenised, complete_references)
    paths = [outputs, sources, *(references or [])]
    scores = score_files(paths, wanted_styles(to, to_file, encoding), encoding, per_sentence, chosen)
    print(json.dumps(scores) if as_json else as_text(scores))
