"""Text style transfer. Its public interface is `load`, `score`, `RestyleError` and `restyle.plugins`."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from restyle.errors import RestyleError

if TYPE_CHECKING:
    from restyle.model import Model

__all__ = ["RestyleError", "load", "score"]
__version__ = "0.1.0"


def load(path: str | PathLike[str], *, strength: float | None = None) -> "Model":
    """Open a model folder: `restyle.load(path).transfer(["The room was lovely."], to="negative")`.

    For a model of the method restyle, a `strength` above 1 changes more of a sentence, and one below 1 less.
    """
    from restyle.model import Model

    return Model(Path(path).expanduser(), strength=strength)


def score(
    outputs: Iterable[str],
    sources: Iterable[str],
    references: Iterable[Iterable[str]] | None = None,
    *,
    to: str | Iterable[str] | None = None,
    judge: str | PathLike[str] | None = None,
    domain_judge: str | PathLike[str] | None = None,
    content_judge: str | PathLike[str] | None = None,
    strength_judge: str | PathLike[str] | None = None,
    fluency_judge: str | PathLike[str] | None = None,
    success: bool = False,
    lowercase: bool = False,
    tokenised: bool = False,
    complete_references: bool = False,
) -> dict[str, Any]:
    """Score lists of strings, and return the dictionary that `restyle score --json` prints.

    `references` holds a list for each set of human rewrites, as in sacrebleu. `to` is the wanted style, or
    one for each output. The other arguments are the command's flags.
    """
    from restyle.scoring.lists import score_lists

    judges = {
        "style": judge,
        "domain": domain_judge,
        "content": content_judge,
        "strength": strength_judge,
        "fluency": fluency_judge,
    }
    flags = {"lowercase": lowercase, "tokenised": tokenised, "complete_references": complete_references}
    return score_lists(outputs, sources, references, to, judges, success=success, **flags)
