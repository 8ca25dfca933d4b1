"""The report's own figures: style against content, and training."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import matplotlib as mpl
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from restyle import metrics
from restyle.experiment.run import PUBLISHED, Run
from restyle.planning.plans import Plan
from restyle.reporting.collect import system_label
from restyle.reporting.figures import DEV_LABELS, FIGURE_STYLE, tidy
from restyle.reporting.plot_styles import PlotStyles


def _legend(figure: Figure, handles: Sequence[Line2D]) -> None:
    figure.legend(
        handles=handles,
        loc="outside right upper",
        frameon=False,
        fontsize=8,
        handlelength=3,
        ncols=-(-len(handles) // 24),
    )


@mpl.rc_context(FIGURE_STYLE)
def style_against_content(plan: Plan, summary: pd.DataFrame) -> Figure:
    """Of one target's rows. A line joins a system's shares of the data, and a larger mark has more."""
    content = "hbleu" if summary["hbleu"].notna().any() else "self_bleu"
    fractions = sorted(set(summary["fraction"].fillna(1)))
    figure, plot_styles = Figure(figsize=(11, 5), layout="constrained"), PlotStyles(plan)
    panel, handles = figure.subplots(), []
    for key, rows in summary.groupby(["method", "variant", "source"], sort=False):
        (method, variant, source), rows = map(str, key), rows.sort_values("fraction")
        shade, shape, _ = plot_styles(method, variant, source)
        fill = "white" if method.startswith(PUBLISHED) else shade
        sizes = [80 * (1 + fractions.index(each)) / len(fractions) for each in rows["fraction"].fillna(1)]
        panel.plot(rows[content], rows["s_acc"], color=shade, linewidth=0.7, alpha=0.5)
        panel.scatter(rows[content], rows["s_acc"], sizes, fill, marker=shape, edgecolors=shade, zorder=3)
        label = system_label(plan, method, variant, source)
        handles.append(
            Line2D([], [], color=shade, marker=shape, markerfacecolor=fill, linestyle="", label=label)
        )
    panel.set(xlabel=f"Content: {metrics.metric(content).label}", ylabel="Style: S-acc")
    tidy(panel)
    _legend(figure, handles)
    return figure


def _history(path: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The steps of all phases counted on, and the weights of style that were then tried on dev."""
    history = pd.read_csv(path, sep="\t").reindex(
        columns=["phase", "step", "loss", "loss_1", "weight", *DEV_LABELS]
    )
    tried = history["weight"].notna()
    steps = history[~tried].assign(loss=history["loss"].fillna(history["loss_1"]))
    lengths = steps.groupby("phase", sort=False)["step"].max()
    steps["step"] += steps["phase"].map(lengths.cumsum() - lengths)
    return steps, history[tried]


def _panels(figure: Figure, rows: int, row: int, titles: Mapping[str, str], label: str) -> dict[str, Axes]:
    panels = {}
    for place, (column, title) in enumerate(titles.items(), 3 * row + 4 - len(titles)):
        panels[column] = figure.add_subplot(rows, 3, place, title=title, xlabel=label)
        tidy(panels[column])
    return panels


@mpl.rc_context(FIGURE_STYLE)
def training(plan: Plan, paths: Mapping[Run, Path]) -> Figure:
    histories = {run: _history(path) for run, path in paths.items()}
    plot_styles, handles = PlotStyles(plan), []
    rows = 2 if any(len(weights) for _, weights in histories.values()) else 1
    figure = Figure(figsize=(12, max(3.2 * rows, 0.2 * min(len(histories), 24))), layout="constrained")
    by_step = _panels(figure, rows, 0, {"loss": "Loss", **DEV_LABELS}, "Training step")
    by_weight = (
        _panels(figure, rows, 1, DEV_LABELS, "Weight of style, tried after training") if rows > 1 else {}
    )
    for run, (steps, weights) in histories.items():
        plot_style = plot_styles(run.method, run.variant, run.source)
        line: dict[str, Any] = {"color": plot_style.colour, "linestyle": plot_style.line, "linewidth": 1.2}
        for column, panel in by_step.items():
            for _, own in steps.dropna(subset=column).groupby("phase"):
                panel.plot(own["step"], own[column], marker="." if column in DEV_LABELS else "", **line)
        for column, panel in by_weight.items():
            panel.plot(weights["weight"], weights[column], marker=".", **line)
        handles.append(Line2D([], [], label=system_label(plan, run.method, run.variant, run.source), **line))
    by_step["loss"].set_yscale("symlog", linthresh=1)
    by_step["loss"].yaxis.set_major_formatter("{x:.3g}")
    _legend(figure, handles)
    return figure
