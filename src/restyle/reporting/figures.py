"""What all figures share."""

from pathlib import Path

from matplotlib.figure import Figure

from restyle.files import atomic

# Okabe and Ito's colours, which stay apart for colour-blind readers.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#000000", "#F0E442")


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def save_figure(figure: Figure, stem: Path) -> None:
    with atomic(Path(f"{stem}.png")) as partial:
        figure.savefig(partial, dpi=150)
    with atomic(Path(f"{stem}.pdf")) as partial:
        # Without a date, the same scores give the same file.
        figure.savefig(partial, metadata={"CreationDate": None})
