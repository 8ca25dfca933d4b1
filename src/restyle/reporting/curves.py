"""Scores against the share of target data: the DAST paper's Figure 2."""

import math

import matplotlib as mpl
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from restyle import metrics
from restyle.experiment.run import PUBLISHED, percent
from restyle.planning.plans import Plan
from restyle.reporting.collect import (
    has_several_sources,
    summarise_systems,
    system_label,
)
from restyle.reporting.figures import FIGURE_STYLE, tidy
from restyle.reporting.plot_styles import PlotStyle, PlotStyles

# A method, a variant and a source. Released outputs share the look of our run of the same system.
System = tuple[str, str, str]


@mpl.rc_context(FIGURE_STYLE)
def draw(plan: Plan, scores: pd.DataFrame) -> Figure:
    summary = summarise_systems(plan, scores)
    summary = summary.assign(released=summary["method"].str.startswith(PUBLISHED))
    if not has_several_sources(plan):
        summary["source"] = ""
    labels: dict[System, str] = {}
    for method, variant, source in summary[["method", "variant", "source"]].to_numpy():
        labels.setdefault(
            (method.removeprefix(PUBLISHED), variant, source), system_label(plan, method, variant, source)
        )
    summary["method"] = summary["method"].str.removeprefix(PUBLISHED)
    style_of = PlotStyles(plan)
    plot_styles = {system: style_of(*system) for system in labels}
    targets = list(dict.fromkeys(summary["target"]))

    width = max(3.3 * len(plan.curves), 8)
    columns = int(width / max(1.8, 0.7 + 0.075 * max(map(len, labels.values()), default=0))) or 1
    height = 3 * len(targets) + 0.7 + 0.2 * (len(labels) // columns)
    figure = Figure(figsize=(width, height), layout="constrained")
    for target, panels in zip(
        targets, figure.subplots(len(targets), len(plan.curves), squeeze=False), strict=True
    ):
        for metric, panel in zip(plan.curves, panels, strict=True):
            _panel(panel, summary[summary["target"] == target], metric, plot_styles)
            panel.set_xlabel(f"{plan.data_labels[target]} training data (%)")

    legend = [
        Line2D([], [], color=colour, marker=marker, linestyle=line, label=labels[system])
        for system, (colour, marker, line) in plot_styles.items()
    ]
    if summary["released"].any():
        legend.append(Line2D([], [], color="grey", linestyle="--", label="Released outputs, our judges"))
    if (summary["runs"] > 1).any():
        legend.append(Line2D([], [], color="grey", alpha=0.3, linewidth=8, label="± 1 standard deviation"))
    if (summary["runs"] == 0).any():
        legend.append(Line2D([], [], color="grey", marker="x", linestyle="", label="Missing run"))
    figure.legend(handles=legend, loc="outside upper center", ncols=columns, frameon=False)
    return figure


def _panel(panel: Axes, summary: pd.DataFrame, metric: str, systems: dict[System, PlotStyle]) -> None:
    for (*system, released), rows in summary.groupby(["method", "variant", "source", "released"], sort=False):
        index = list(systems).index(tuple(system))  # type: ignore[arg-type]
        shade, shape, line = list(systems.values())[index]
        found = rows.dropna(subset=metric).sort_values("fraction")
        x, y, spread = 100 * found["fraction"], found[metric], found[f"{metric}_sd"]
        if released:
            panel.plot(x, y, "--", color=shade, linewidth=1.1, marker=".", markersize=3)
        else:
            panel.plot(x, y, color=shade, linestyle=line, linewidth=1.8, marker=shape, markersize=5, zorder=3)
        if spread.notna().any():
            panel.fill_between(
                x, y - spread.fillna(0), y + spread.fillna(0), color=shade, alpha=0.2, linewidth=0
            )
        missing = 100 * rows.loc[rows["runs"] == 0, "fraction"]
        if len(missing):
            # In a strip under the data, so that a missing run cannot be read as a score.
            height = [0.025 + 0.035 * index] * len(missing)
            panel.plot(missing, height, "x", color=shade, markersize=4, transform=panel.get_xaxis_transform())
    fractions = sorted(set(summary["fraction"]))
    panel.set_xscale("log")
    panel.set_xticks(
        [100 * fraction for fraction in fractions], [percent(fraction) for fraction in fractions]
    )
    panel.set_xlim(100 * fractions[0] / math.sqrt(2), 100 * fractions[-1] * math.sqrt(2))
    if (summary["runs"] == 0).any():
        low, high = panel.get_ylim()
        ticks = [tick for tick in panel.get_yticks() if low <= tick <= high]
        panel.set_ylim(low - (high - low) * 0.045 * len(systems), high)
        panel.set_yticks(ticks)
    panel.minorticks_off()
    panel.set_title(metrics.metric(metric).label)
    tidy(panel)
