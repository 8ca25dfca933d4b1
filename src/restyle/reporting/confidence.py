"""How predicted success rises as a model's least sure outputs are dropped."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from restyle.metrics.declaration import Array
from restyle.planning.plans import Plan
from restyle.reporting.collect import system_label
from restyle.reporting.figures import FIGURE_STYLE, tidy
from restyle.reporting.plot_styles import PlotStyles
from restyle.storage.results import CONFIDENCE, SENTENCES

PERCENTS_KEPT = np.arange(100, 0, -10)


def among_the_surest(success: Array, confidence: Array) -> Array:
    """The mean success of each of the percents of outputs that are kept."""
    ordered = success[np.argsort(-confidence, kind="stable")]
    return np.array([ordered[: max(len(ordered) * kept // 100, 1)].mean() for kept in PERCENTS_KEPT])


@mpl.rc_context(FIGURE_STYLE)
def draw(plan: Plan, folders: Sequence[Path]) -> Figure:
    """A line for each system whose runs have both, as the mean over its seeds."""
    by_name, curves = {folder.name: folder for folder in folders}, defaultdict(list)
    style_of, plot_styles = PlotStyles(plan), {}
    for run in dict.fromkeys(row.run for row in plan.rows):
        folder = by_name.get(run.name)
        if not (folder and (folder / CONFIDENCE).is_file()):
            continue
        sentences = pd.read_csv(folder / SENTENCES)
        if "success" in sentences:
            system = system_label(plan, run.method, run.variant, run.source)
            label = f"{system}, {plan.data_label(run.target, run.fraction)}"
            confidence = np.loadtxt(folder / CONFIDENCE, ndmin=1)
            plot_styles[label] = style_of(
                run.method, run.variant, f"{run.source} {run.target} {run.fraction}"
            )
            curves[label].append(among_the_surest(sentences["success"].to_numpy(), confidence))
    figure = Figure(figsize=(6.5, 4), layout="constrained")
    panel = figure.subplots()
    for label, seeds in curves.items():
        shade, shape, line = plot_styles[label]
        panel.plot(PERCENTS_KEPT, np.mean(seeds, 0), color=shade, marker=shape, linestyle=line, label=label)
    panel.set(
        xlabel="Percent of the outputs kept, the surest first", ylabel="Predicted success", xlim=(103, 7)
    )
    if curves:
        panel.legend(frameon=False, fontsize=8)
    else:
        panel.set_title("No run has both confidences and the metric success.")
    tidy(panel)
    return figure
