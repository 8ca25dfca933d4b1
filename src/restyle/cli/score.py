import json
import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from restyle.cli.judges import ContentJudge, FluencyJudge, StrengthJudge, load_scorer
from restyle.cli.options import Encoding
from restyle.decoding import read_user_lines
from restyle.errors import RestyleError
from restyle.files import last_filled
from restyle.results import UP_TO_ONE

# Above this share of sentences with punctuation attached to a word, a file is not tokenised.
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
    tokenised: Annotated[bool, typer.Option("--tokenised", help="Split every file at spaces only.")] = False,
    encoding: Encoding = "utf-8",
) -> None:
    """Score line-aligned files. Those that are not tokenised yet are tokenised first.

    \b
    Example:
      restyle score out.txt --sources in.txt --references ref0.txt ref1.txt --json
    """
    if (to is not None) + (to_file is not None) != any([judge, strength_judge, fluency_judge]):
        raise RestyleError(
            "--judge goes with either --to or --to-file, which say what style is wanted. "
            "So do --strength-judge and --fluency-judge."
        )
    references = references or []
    paths = (outputs, sources, *references, *filter(None, [to_file]))
    files = {path: read_user_lines(path, encoding, "--encoding") for path in paths}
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
    roles = {"outputs": [outputs], "sources": [sources], "references": references}
    tokens = "none" if tokenised else _tokenise_raw(files, roles)
    if not lowercase:
        _warn_of_case(files[outputs], [files[path] for path in (sources, *references)])

    scorer = load_scorer(judge, domain_judge, content_judge, strength_judge, fluency_judge, lowercase)
    scorer = replace(scorer, tokens=tokens)
    styles = [line.strip() for line in files[to_file]] if to_file else [str(to)] * count
    for each in filter(None, [scorer.style_judge, scorer.strength_judge, scorer.fluency_judge]):
        folded = {label.casefold(): label for label in each.labels}
        styles = [style if style in each.labels else folded.get(style.casefold(), style) for style in styles]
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


def _tokenise_raw(files: dict[Path, list[str]], roles: dict[str, list[Path]]) -> str:
    """Tokenise those files that are not, and return how, for the signature."""
    from restyle.data.tokens import in_tokens, looks_raw

    paths = dict.fromkeys(path for each in roles.values() for path in each)
    raw = [path for path in paths if sum(map(looks_raw, files[path])) > RAW_SHARE * len(files[path])]
    if not raw:
        return "none"
    for path in raw:
        files[path] = list(map(in_tokens, files[path]))
    print(f"Note: these files were not tokenised, and now are: {', '.join(map(str, raw))}", file=sys.stderr)
    return f"treebank({','.join(role for role, each in roles.items() if set(each) & set(raw))})"


def _warn_of_case(outputs: list[str], others: list[list[str]]) -> None:
    def capitals(lines: list[str]) -> float:
        return sum(line != line.lower() for line in lines) / len(lines)

    if any(abs(capitals(outputs) - capitals(lines)) > 1 - RAW_SHARE for lines in others):
        print("Warning: only some files have capitals, and BLEU is cased. See --lowercase.", file=sys.stderr)
