"""Text style transfer. The public Python interface is `load`, `RestyleError` and `restyle.plugins`."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from restyle.errors import RestyleError

if TYPE_CHECKING:
    from restyle.model import Model

__all__ = ["RestyleError", "load"]
__version__ = "0.1.0"


def load(path: str | PathLike[str], *, strength: float | None = None) -> "Model":
    """Open a model folder: `restyle.load(path).transfer(["The room was lovely."], to="negative")`.

    For a model of the method restyle, a `strength` above 1 changes more of a sentence, and one below 1 less.
    """
    from restyle.model import Model

    return Model(Path(path).expanduser(), strength=strength)
