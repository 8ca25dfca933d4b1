import json
import re
import sys
from pathlib import Path
from typing import Annotated

import typer

from restyle.cli.judges import ContentJudge, FluencyJudge, StrengthJudge, load_scorer
from restyle.errors import RestyleError
from restyle.files import last_filled, read_lines
from restyle.results import UP_TO_ONE

# Above this share of sentences that end in punctuation attached to a word, a file is not tokenised.
RAW_SHARE = 0.25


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
) -> None:
    """Score line-aligned files of tokenised text.

    Example: restyle score out.txt --sources in.txt --references ref0.txt ref1.txt --json
    """
    if (to is not None) + (to_file is not None) != any([judge, strength_judge, fluency_judge]):
        raise RestyleError(
            "--judge goes with either --to or --to-file, which say what style is wanted. "
            "So do --strength-judge and --fluency-judge."
        )
    references = references or []
    files = {path: read_lines(path) for path in (outputs, sources, *references, *filter(None, [to_file]))}
    # An empty line keeps its place, unless no file has any text from there on.
    count = max(last_filled(lines) for lines in files.values())
    shortest, longest = (
        min(files, key=lambda path: len(files[path])),
        max(files, key=lambda path: last_filled(files[path])),
    )
    if len(files[shortest]) < count:
        raise RestyleError(
            f"{shortest} has {len(files[shortest])} lines, but {longest} has {len(files[longest])}. "
            "They must be aligned."
        )
    files = {path: lines[:count] for path, lines in files.items()}
    if not count:
        raise RestyleError(f"{outputs} is empty, so there is nothing to score.")
    _warn_of_raw_text({path: files[path] for path in (outputs, sources, *references)})

    scorer = load_scorer(judge, domain_judge, content_judge, strength_judge, fluency_judge, lowercase)
    styles = [line.strip() for line in files[to_file]] if to_file else [str(to)] * count
    for each in filter(None, [scorer.style_judge, scorer.strength_judge, scorer.fluency_judge]):
        for number, style in enumerate(styles, 1):
            if style not in each.labels:
                where = f"{to_file}, line {number}" if to_file else "--to"
                raise RestyleError(f"{where}: the judge knows {' and '.join(each.labels)}, not '{style}'.")
    scores = scorer(files[outputs], files[sources], [files[path] for path in references], styles)
    if as_json:
        print(json.dumps(scores))
        return
    for name, value in scores.items():
        if value is not None:
            digits = 3 if name in UP_TO_ONE else 2
            print(f"{name:<12} {value:.{digits}f}" if isinstance(value, float) else f"{name:<12} {value}")


def spread_references(arguments: list[str]) -> list[str]:
    """Turn `--references A B` into `--references A --references B`, the only form that Typer takes."""
    spread: list[str] = []
    for argument in arguments:
        if spread[-2:-1] == ["--references"] and not argument.startswith("-"):
            spread.append("--references")
        spread.append(argument)
    return spread


def _warn_of_raw_text(files: dict[Path, list[str]]) -> None:
    raw = [
        str(path)
        for path, lines in files.items()
        if sum(bool(re.search(r"\w[.!?]\s*$", line)) for line in lines) > RAW_SHARE * len(lines)
    ]
    if raw:
        message = "is split at spaces only, and these files do not look tokenised, so BLEU will be too low"
        print(f"Warning: text {message}: {', '.join(raw)}", file=sys.stderr)
