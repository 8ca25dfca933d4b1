"""The report's own figures: style against content, and training."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import matplotlib as mpl
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from restyle import metrics
from restyle.experiment.plans import Plan
from restyle.experiment.run import COPY, PUBLISHED
from restyle.reporting.collect import system_label
from restyle.reporting.figures import COLOURS, DEV_LABELS, colour, marker, tidy

STYLE: Any = {"text.parse_math": False, "font.size": 10}
LINES = ("-", "--", ":", "-.")


def _legend(figure: Figure, handles: Sequence[Line2D]) -> None:
    figure.legend(
        handles=handles, loc="outside right upper", frameon=False, fontsize=8, ncols=-(-len(handles) // 24)
    )


@mpl.rc_context(STYLE)
def style_against_content(plan: Plan, summary: pd.DataFrame) -> Figure:
    """Of one target's rows. A line joins a system's shares of the data, and a larger mark has more."""
    content = "hbleu" if summary["hbleu"].notna().any() else "self_bleu"
    fractions = sorted(set(summary["fraction"].fillna(1)))
    figure = Figure(figsize=(11, 5), layout="constrained")
    panel, handles = figure.subplots(), []
    systems = summary.groupby(["method", "variant", "source"], sort=False)
    for index, ((method, variant, source), rows) in enumerate(systems):
        rows = rows.sort_values("fraction")
        shade, shape = ("#777777", "*") if method == COPY else (colour(index), marker(index))
        fill = "white" if str(method).startswith(PUBLISHED) else shade
        sizes = [80 * (1 + fractions.index(each)) / len(fractions) for each in rows["fraction"].fillna(1)]
        panel.plot(rows[content], rows["s_acc"], color=shade, linewidth=0.7, alpha=0.5)
        panel.scatter(rows[content], rows["s_acc"], sizes, fill, marker=shape, edgecolors=shade, zorder=3)
        label = system_label(plan, str(method), str(variant), str(source))
        handles.append(
            Line2D([], [], color=shade, marker=shape, markerfacecolor=fill, linestyle="", label=label)
        )
    panel.set(xlabel=f"Content: {metrics.metric(content).label}", ylabel="Style: S-acc")
    tidy(panel)
    _legend(figure, handles)
    return figure


def _history(path: Path) -> pd.DataFrame:
    """With the steps of all phases counted on, and the first update's loss as `loss`."""
    history = pd.read_csv(path, sep="\t")
    lengths = history.groupby("phase", sort=False)["step"].max()
    history["step"] += history["phase"].map(lengths.cumsum() - lengths)
    history = history.reindex(columns=["phase", "step", "loss", "loss_1", *DEV_LABELS])
    return history.assign(loss=history["loss"].fillna(history["loss_1"]))


@mpl.rc_context(STYLE)
def training(histories: Mapping[str, Path]) -> Figure:
    """By each run's label."""
    figure = Figure(figsize=(12, max(3.2, 0.2 * min(len(histories), 24))), layout="constrained")
    titles, handles = {"loss": "Loss", **DEV_LABELS}, []
    panels = dict(zip(titles, figure.subplots(1, len(titles)), strict=True))
    for index, (label, path) in enumerate(histories.items()):
        history = _history(path)
        look: dict[str, Any] = {"color": colour(index), "ls": LINES[index // len(COLOURS) % len(LINES)]}
        for column, panel in panels.items():
            for _, rows in history.dropna(subset=column).groupby("phase"):
                panel.plot(rows["step"], rows[column], lw=1.2, marker="." * (column in DEV_LABELS), **look)
        handles.append(Line2D([], [], label=label, **look))
    for column, panel in panels.items():
        panel.set(title=titles[column], xlabel="Step")
        tidy(panel)
    panels["loss"].set_yscale("symlog", linthresh=1)
    panels["loss"].yaxis.set_major_formatter("{x:.3g}")
    _legend(figure, handles)
    return figure
