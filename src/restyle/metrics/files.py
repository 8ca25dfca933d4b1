"""Scoring a user's files, as `restyle score` does."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from restyle.data.toolkits import Say
from restyle.errors import RestyleError
from restyle.metrics import metric
from restyle.metrics.inputs import differ_in_case, read_aligned, texts_to_score
from restyle.metrics.judges.loading import load_judges
from restyle.metrics.judges.suitability import doubts_of_judge
from restyle.metrics.scores import Scorer, Scores

# The judges that must be told which style is wanted.
OF_STYLES = ("style", "strength", "fluency")


def score_files(
    outputs: Path,
    sources: Path,
    references: Sequence[Path],
    folders: Mapping[str, Path | None],
    *,
    to: str | None,
    to_file: Path | None,
    lowercase: bool,
    tokenised: bool,
    complete_references: bool,
    encoding: str,
    say: Say,
) -> Scores:
    """`folders` has the judges by kind. Notes and warnings go to `say`."""
    ways = [each for each in (to, to_file) if each is not None]
    if len(ways) != (1 if any(folders.get(kind) for kind in OF_STYLES) else 0):
        raise RestyleError(
            "--judge goes with either --to or --to-file, which say what style is wanted. "
            "So do --strength-judge and --fluency-judge."
        )
    files = read_aligned([outputs, sources, *references, *filter(None, [to_file])], encoding)
    texts = texts_to_score(
        files,
        outputs,
        sources,
        references,
        tokenised=tokenised,
        complete_references=complete_references,
        say=say,
    )
    if not lowercase and differ_in_case(texts):
        say("Warning: only some files have capitals, and BLEU is cased. See --lowercase.")
    judges = load_judges(folders)
    styles = [line.strip() for line in files[to_file]] if to_file else [str(to)] * len(texts.outputs)
    for kind, judge in judges.items():
        if kind in OF_STYLES:
            styles = _as_the_judge_names_them(styles, judge, to_file)
        for doubt in doubts_of_judge(judge, texts.sources, styles, folders[kind]):
            say(doubt)
    scorer = Scorer(judges, lowercase, texts.tokens, texts.prepared)
    return scorer.scores(scorer.read(texts.outputs, texts.sources, texts.references, styles))


def _as_the_judge_names_them(styles: list[str], judge: Any, to_file: Path | None) -> list[str]:
    folded = {label.casefold(): label for label in judge.labels}
    styles = [style if style in judge.labels else folded.get(style.casefold(), style) for style in styles]
    for number, style in enumerate(styles, 1):
        if style not in judge.labels:
            where = f"{to_file}, line {number}" if to_file else "--to"
            raise RestyleError(f"{where}: the judge knows {' and '.join(judge.labels)}, not '{style}'.")
    return styles


def as_text(scores: Scores) -> str:
    """A line for each metric that applies, and one for the signature."""
    lines = []
    for name, value in scores.items():
        if isinstance(value, int | float):
            lines.append(f"{name:<12} {value:.{max(2, metric(name).decimals)}f}")
        elif value is not None:
            lines.append(f"{name:<12} {value}")
    return "\n".join(lines)
