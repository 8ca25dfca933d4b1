"""What all figures share."""

from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from restyle.storage.files import atomic

# A label with two dollar signs is no formula.
FIGURE_STYLE: Any = {"text.parse_math": False, "font.size": 10}
# A figure of this width can be read on a phone, and several fit beside each other on a desk.
PHONE_INCHES = 4.2
DEV_LABELS = {"dev_s_acc": "Dev S-acc", "dev_self_bleu": "Dev self-BLEU"}


def tidy(panel: Axes) -> None:
    panel.grid(alpha=0.25)
    panel.spines[["top", "right"]].set_visible(False)


def save_figure(figure: Figure, stem: Path) -> None:
    with atomic(Path(f"{stem}.png")) as partial:
        figure.savefig(partial, dpi=150)
    with atomic(Path(f"{stem}.pdf")) as partial:
        # Without a date, the same scores give the same file.
        figure.savefig(partial, metadata={"CreationDate": None})
