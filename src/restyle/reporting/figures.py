"""What all figures share."""

from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from restyle.files import atomic

# Okabe and Ito's colours, which stay apart for colour-blind readers.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#000000", "#F0E442")
MARKERS = "os^DvP<>X"
DEV_LABELS = {"dev_s_acc": "Dev S-acc", "dev_self_bleu": "Dev self-BLEU"}


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def marker(index: int) -> str:
    return MARKERS[index % len(MARKERS)]


def tidy(panel: Axes) -> None:
    panel.grid(alpha=0.25)
    panel.spines[["top", "right"]].set_visible(False)


def save_figure(figure: Figure, stem: Path) -> None:
    with atomic(Path(f"{stem}.png")) as partial:
        figure.savefig(partial, dpi=150)
    with atomic(Path(f"{stem}.pdf")) as partial:
        # Without a date, the same scores give the same file.
        figure.savefig(partial, metadata={"CreationDate": None})
