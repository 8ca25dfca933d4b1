import json
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from restyle.cli.judges import ContentJudge, FluencyJudge, StrengthJudge, load_scorer
from restyle.cli.options import Encoding
from restyle.errors import RestyleError
from restyle.results import UP_TO_ONE

if TYPE_CHECKING:
    from restyle.evaluation.scores import Scorer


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
    from restyle.evaluation.inputs import differ_in_case, read_aligned, texts_to_score
    from restyle.evaluation.suitability import doubts_of_judge

    if (to is not None) + (to_file is not None) != any([judge, strength_judge, fluency_judge]):
        raise RestyleError(
            "--judge goes with either --to or --to-file, which say what style is wanted. "
            "So do --strength-judge and --fluency-judge."
        )
    references = references or []
    files = read_aligned([outputs, sources, *references, *filter(None, [to_file])], encoding)
    texts = texts_to_score(
        files,
        outputs,
        sources,
        references,
        tokenised=tokenised,
        complete_references=complete_references,
        say=_say,
    )
    if not lowercase and differ_in_case(texts):
        _say("Warning: only some files have capitals, and BLEU is cased. See --lowercase.")

    scorer = load_scorer(judge, domain_judge, content_judge, strength_judge, fluency_judge, lowercase)
    scorer = replace(scorer, tokens=texts.tokens, prepared=texts.prepared)
    styles = [line.strip() for line in files[to_file]] if to_file else [str(to)] * len(texts.outputs)
    styles = _as_the_judges_name_them(styles, scorer, to_file)
    for folder, loaded in (
        (judge, scorer.style_judge),
        (domain_judge, scorer.domain_judge),
        (content_judge, scorer.content_judge),
        (strength_judge, scorer.strength_judge),
        (fluency_judge, scorer.fluency_judge),
    ):
        for doubt in doubts_of_judge(loaded, texts.sources, styles, folder) if loaded else ():
            _say(doubt)
    scores = scorer(texts.outputs, texts.sources, texts.references, styles)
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


def _say(message: str) -> None:
    print(message, file=sys.stderr)


def _as_the_judges_name_them(styles: list[str], scorer: "Scorer", to_file: Path | None) -> list[str]:
    for each in filter(None, [scorer.style_judge, scorer.strength_judge, scorer.fluency_judge]):
        folded = {label.casefold(): label for label in each.labels}
        styles = [style if style in each.labels else folded.get(style.casefold(), style) for style in styles]
        for number, style in enumerate(styles, 1):
            if style not in each.labels:
                where = f"{to_file}, line {number}" if to_file else "--to"
                raise RestyleError(f"{where}: the judge knows {' and '.join(each.labels)}, not '{style}'.")
    return styles
