"""The judges that a user names, and the styles that they are asked about."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from restyle.api.score.inputs import Lines
from restyle.data.toolkits import Say
from restyle.errors import RestyleError
from restyle.extras import PRETRAINED
from restyle.metrics.judges.loading import load_judges
from restyle.metrics.judges.suitability import doubts_of_judge
from restyle.metrics.success.metrics import UNCALIBRATED
from restyle.metrics.success.models import is_sentiment

# The judges that must be told which style is wanted.
OF_STYLES = ("style", "strength", "fluency")

PREDICTED = (
    "Note: success and its parts are a model's predictions, fitted on English reviews, and no human ratings."
)


def open_user_judges(
    folders: Mapping[str, Path | None],
    to: str | Lines | None,
    sources: Sequence[str],
    success: bool,
    say: Say,
) -> tuple[dict[str, Any], list[str]]:
    """The judges by kind, and each output's wanted style as they name it. `to` is one, or one a line."""
    if (to is not None) != (success or any(folders.get(kind) for kind in OF_STYLES)):
        raise RestyleError(
            "--judge goes with either --to or --to-file, which say what style is wanted. "
            "So do --success, --strength-judge and --fluency-judge."
        )
    judges = load_judges(folders)
    styles = [line.strip() for line in to.lines] if isinstance(to, Lines) else [str(to)] * len(sources)
    for kind, judge in judges.items():
        if kind in OF_STYLES:
            styles = _as_the_judge_names_them(styles, judge, to)
        for doubt in doubts_of_judge(judge, sources, styles, folders[kind]):
            say(doubt)
    if success:
        if "style" not in judges:
            _require_sentiment(styles, to)
        judges["success"] = open_predictor(styles, say)
    return judges, styles


def open_predictor(styles: Sequence[str], say: Say) -> Any:
    if not PRETRAINED.installed():
        raise RestyleError(f"Cannot predict success. {PRETRAINED.advice()}")
    from restyle.metrics.success.predictor import Predictor

    say(PREDICTED)
    if not is_sentiment(styles):
        say(f"Warning: {UNCALIBRATED}")
    return Predictor(styles)


def _where(to: str | Lines | None, number: int) -> str:
    return f"{to.name}, line {number}" if isinstance(to, Lines) else "--to"


def _require_sentiment(styles: Sequence[str], to: str | Lines | None) -> None:
    for number, style in enumerate(styles, 1):
        if not is_sentiment([style]):
            raise RestyleError(
                f"{_where(to, number)}: success knows positive and negative. For '{style}', add a --judge."
            )


def _as_the_judge_names_them(styles: list[str], judge: Any, to: str | Lines | None) -> list[str]:
    folded = {label.casefold(): label for label in judge.labels}
    styles = [style if style in judge.labels else folded.get(style.casefold(), style) for style in styles]
    for number, style in enumerate(styles, 1):
        if style not in judge.labels:
            raise RestyleError(
                f"{_where(to, number)}: the judge knows {' and '.join(judge.labels)}, not '{style}'."
            )
    return styles
