"""The report's figure of style against content."""

import matplotlib as mpl
import pandas as pd
from matplotlib.figure import Figure

from restyle import metrics
from restyle.experiment.run import PUBLISHED
from restyle.planning.plans import Plan
from restyle.reporting.collect import system_label
from restyle.reporting.figures import FIGURE_STYLE, PHONE_INCHES, tidy
from restyle.reporting.plot_styles import PlotStyles

# Two labels of so many characters fit beside each other.
SHORT_LABEL = 27


@mpl.rc_context(FIGURE_STYLE)
def style_against_content(plan: Plan, summary: pd.DataFrame, title: str) -> Figure:
    """Of the rows of one target and fraction."""
    content = "hbleu" if summary["hbleu"].notna().any() else "self_bleu"
    systems = summary[["method", "variant", "source"]].to_numpy().tolist()
    labels = [system_label(plan, *system) for system in systems]
    columns = 2 if max(map(len, labels)) <= SHORT_LABEL else 1
    figure = Figure(figsize=(PHONE_INCHES, 3.6 + 0.18 * len(labels) / columns), layout="constrained")
    panel, plot_styles = figure.subplots(), PlotStyles(plan)
    for system, label, x, y in zip(systems, labels, summary[content], summary["s_acc"], strict=True):
        shade, shape, _ = plot_styles(*system)
        fill = "white" if system[0].startswith(PUBLISHED) else shade
        panel.plot(x, y, shape, color=shade, markerfacecolor=fill, markersize=7, label=label)
    panel.set(title=title, xlabel=f"Content: {metrics.metric(content).label}", ylabel="Style: S-acc")
    tidy(panel)
    figure.legend(panel.lines, labels, loc="outside lower center", frameon=False, fontsize=8, ncols=columns)
    return figure
