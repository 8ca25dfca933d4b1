"""How a checkpoint is chosen on dev."""

from pydantic import Field, PositiveInt

from restyle.settings import Strict


class SelectionSettings(Strict):
    threshold: float = Field(default=90, ge=0, le=100)
    """Dev S-acc that a checkpoint needs before its self-BLEU counts."""
    check_every: PositiveInt = 1000
    """Steps between checks on dev."""
    sentences: int | None = Field(default=None, ge=2)
    """Dev sentences in a check. Empty: all."""
    patience: PositiveInt | None = None
    """End training after this many checks without a better checkpoint. Empty: never."""
