"""The options that name judges, which `restyle score` and the workflow's scoring share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from restyle.evaluation.scores import Scorer

ContentJudge = Annotated[Path | None, typer.Option(help="A content judge's folder, for content.")]
StrengthJudge = Annotated[Path | None, typer.Option(help="A strength judge's folder, for strength.")]
FluencyJudge = Annotated[Path | None, typer.Option(help="A fluency judge's folder, for perplexity.")]


def load_scorer(
    style: Path | None,
    domain: Path | None,
    content: Path | None,
    strength: Path | None,
    fluency: Path | None,
    lowercase: bool = False,
) -> "Scorer":
    from restyle.evaluation.scores import Scorer
    from restyle.vectors.table import Vectors

    vectors = Vectors.load(content) if content else None
    if not (style or domain or strength or fluency):
        return Scorer(lowercase=lowercase, content_judge=vectors)

    from restyle.evaluation.fluency import FluencyJudge
    from restyle.evaluation.judge import Judge

    first, second, third = (Judge.load(folder) if folder else None for folder in (style, domain, strength))
    return Scorer(first, second, lowercase, vectors, third, FluencyJudge.load(fluency) if fluency else None)
