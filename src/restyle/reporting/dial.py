"""Style against content as a method's strength is turned up."""

import matplotlib as mpl
import pandas as pd
from matplotlib.figure import Figure

from restyle import metrics
from restyle.experiment.run import PUBLISHED, percent
from restyle.planning.plans import Plan
from restyle.reporting.collect import summarise_systems, system_label
from restyle.reporting.figures import FIGURE_STYLE, tidy
from restyle.reporting.plot_styles import PlotStyles


@mpl.rc_context(FIGURE_STYLE)
def draw(plan: Plan, scores: pd.DataFrame) -> Figure:
    plan = plan.model_copy(update={"metrics": ["s_acc", "hbleu", "self_bleu"]})
    targets = summarise_systems(plan, scores).groupby("target", sort=False)
    figure = Figure(figsize=(6.5, 4.8 * len(targets)), layout="constrained")
    for (target, rows), [panel] in zip(targets, figure.subplots(len(targets), squeeze=False), strict=True):
        content = "hbleu" if rows["hbleu"].notna().any() else "self_bleu"
        systems = rows.dropna(subset="s_acc").groupby(["method", "source", "fraction"], sort=False)
        plot_styles = PlotStyles(plan)
        for (method, source, fraction), points in systems:
            label = (
                f"{system_label(plan, str(method), '', str(source))}, {percent(points['fraction'].max())}%"
            )
            dials = {
                row.run.variant: row.dial
                for row in plan.rows
                if row.run.method == method and row.dial is not None
            }
            if dials:
                points = points.assign(dial=points["variant"].map(dials)).sort_values("dial")
                for x, y, dial in points[[content, "s_acc", "dial"]].to_numpy():
                    panel.annotate(f"{dial:g}", (x, y), (5, 4), textcoords="offset points", fontsize=8)
            # A system's other fractions get other marks, as its other sources do.
            shade, shape, _ = plot_styles(str(method), "", f"{source} {fraction}")
            fill = "white" if str(method).startswith(PUBLISHED) else shade
            form = shape + ("-" if dials else "")
            panel.plot(points[content], points["s_acc"], form, color=shade, markerfacecolor=fill, label=label)
        panel.set(title=plan.data_labels[str(target)], xlabel=metrics.metric(content).label, ylabel="S-acc")
        if len(systems):
            panel.legend(frameon=False, fontsize=8, loc="upper center", bbox_to_anchor=(0.5, -0.15), ncols=2)
        tidy(panel)
    return figure
