"""Rewards and dev scores during reinforcement learning: a row of panels for each direction."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import matplotlib as mpl
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from restyle.planning.plans import Plan
from restyle.reporting.collect import system_label
from restyle.reporting.figures import DEV_LABELS, FIGURE_STYLE, tidy
from restyle.reporting.plot_styles import PlotStyles
from restyle.storage.results import HISTORY


def _histories(plan: Plan, folders: Sequence[Path]) -> pd.DataFrame:
    paths = {folder.name: folder / HISTORY for folder in folders if (folder / HISTORY).is_file()}
    frames = [
        pd.read_csv(paths[run.name], sep="\t").assign(
            system=system_label(plan, run.method, run.variant, run.source),
            data=plan.data_label(run.target, run.fraction),
        )
        for run in (row.run for row in plan.rows)
        if run.name in paths
    ]
    return pd.concat(frames) if frames else pd.DataFrame(columns=["system", "data", "phase", "step"])


@mpl.rc_context(FIGURE_STYLE)
def draw(plan: Plan, folders: Sequence[Path]) -> Figure:
    history = _histories(plan, folders)
    rewards = {
        name: name.replace("reward_", "Reward: ") for name in history.columns if name.startswith("reward_")
    }
    titles, systems = rewards | DEV_LABELS, list(dict.fromkeys(history["system"]))
    style_of, runs = PlotStyles(plan), [row.run for row in plan.rows]
    plot_styles = {
        system_label(plan, run.method, run.variant, run.source): style_of(run.method, run.variant)
        for run in runs
    }
    lines: dict[str, dict[str, Any]] = {
        system: {"color": plot_styles[system].colour, "marker": plot_styles[system].marker, "markersize": 4}
        for system in systems
    }
    groups = list(history.groupby(["data", "phase"], sort=False))
    figure = Figure(figsize=(max(2.8 * len(titles), 8), 2.6 * len(groups) + 1), layout="constrained")
    if not groups:
        figure.text(0.5, 0.5, "The runs of this figure are missing.", ha="center")
        return figure
    grid = figure.subplots(len(groups), len(titles), squeeze=False)
    for ((data, phase), rows), panels in zip(groups, grid, strict=True):
        for (column, title), panel in zip(titles.items(), panels, strict=True):
            for system, line in lines.items():
                own = rows[rows["system"] == system].dropna(subset=column).groupby("step")[column].mean()
                if list(own.index) == [0]:
                    panel.axhline(own[0], linestyle=":", **line)
                else:
                    panel.plot(own.index, own, linewidth=1.3, markevery=0.2, **line)
            panel.set(title=title, xlabel="Step")
            tidy(panel)
        panels[0].set_ylabel(f"{data}, {phase}")
    legend = [Line2D([], [], label=system, **line) for system, line in lines.items()]
    figure.legend(handles=legend, loc="outside upper center", ncols=len(titles) + 1, frameon=False)
    return figure
