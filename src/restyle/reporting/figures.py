"""The figures of a study. A system has the same colour, marker and line in every figure of an experiment."""

import math
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from restyle import metrics
from restyle.experiment.run import COPY, PUBLISHED, percent
from restyle.methods import method_names
from restyle.metrics.declaration import Array
from restyle.planning.plans import Plan
from restyle.reporting.collect import (
    has_several_sources,
    read_sentences,
    run_label,
    summarise_systems,
    system_label,
)
from restyle.storage.files import CONFIDENCE, HISTORY, atomic

# A label with two dollar signs is no formula.
FIGURE_STYLE: Any = {"text.parse_math": False, "font.size": 10}
DEV_LABELS = {"dev_s_acc": "Dev S-acc", "dev_self_bleu": "Dev self-BLEU"}
PERCENTS_KEPT = np.arange(100, 0, -10)

# Okabe and Ito's colours, and then Paul Tol's. Within each set they stay apart for colour-blind readers.
COLOURS = (
    *("#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#999933", "#882255"),
    *("#44AA99", "#332288", "#AA4499", "#117733", "#CC6677", "#8C510A", "#EE3377", "#6699CC"),
)
# No method has one of these, so that a variant is never taken for one.
VARIANT_COLOURS = ("#000000", "#E41A1C", "#4DAF4A", "#FF7F00", "#17BECF", "#F781BF", "#A6761D")
GREY = "#666666"
MARKERS = "os^DvP<>Xphd"
LINES = ("-", (0, (1, 1)), (0, (5, 1, 1, 1)), (0, (8, 2)), (0, (3, 1, 1, 1, 1, 1)))

# A method, a variant and a source.
System = tuple[str, str, str]


def write_figure(kind: str, plan: Plan, scores: pd.DataFrame, runs: Sequence[Path], stem: Path) -> None:
    """Draw one of a study's figures from its runs' scores or folders, and save it as PNG and PDF."""
    with mpl.rc_context(FIGURE_STYLE):
        if kind in ("curves", "dial"):
            figure = (draw_curves if kind == "curves" else draw_dial)(plan, scores)
        else:
            figure = (draw_confidence if kind == "confidence" else draw_rewards)(plan, runs)
    with atomic(Path(f"{stem}.png")) as partial:
        figure.savefig(partial, dpi=150)
    with atomic(Path(f"{stem}.pdf")) as partial:
        # Without a date, the same scores give the same file.
        figure.savefig(partial, metadata={"CreationDate": None})


def tidy(panel: Axes) -> None:
    panel.grid(alpha=0.25)
    panel.spines[["top", "right"]].set_visible(False)


class PlotStyle(NamedTuple):
    colour: str
    marker: str
    line: Any


class PlotStyles:
    """Gives each system of a figure its look. Released outputs look like our run of theirs, or are grey."""

    def __init__(self, plan: Plan) -> None:
        self._variants, self._released = plan.variants, plan.released
        self._sources: dict[tuple[str, str], list[str]] = defaultdict(list)

    def __call__(self, method: str, variant: str = "", source: str = "") -> PlotStyle:
        """Choose a system's look. If it has several sources, the later ones get other markers and lines."""
        name = method.removeprefix(PUBLISHED)
        if name == COPY:
            return PlotStyle(GREY, "*", "-")
        sources = self._sources[method, variant]
        if source not in sources:
            sources.append(source)
        variants = ["", *self._variants.get(name, [])]
        number = variants.index(variant) if variant in variants else len(variants)
        shift = number + sources.index(source)
        if name in method_names():
            place = method_names().index(name)
            palette = VARIANT_COLOURS if variant else COLOURS
            colour = palette[(place + number) % len(palette)]
        else:
            place, colour = [*self._released, name].index(name), GREY
        return PlotStyle(colour, MARKERS[(place + shift) % len(MARKERS)], LINES[shift % len(LINES)])


def draw_curves(plan: Plan, scores: pd.DataFrame) -> Figure:
    """Draw scores against the share of target data, as in the DAST paper's Figure 2."""
    summary = summarise_systems(plan, scores)
    summary = summary.assign(released=summary["method"].str.startswith(PUBLISHED))
    if not has_several_sources(plan):
        summary["source"] = ""
    labels: dict[System, str] = {}
    for method, variant, source in summary[["method", "variant", "source"]].to_numpy():
        system = method.removeprefix(PUBLISHED), variant, source
        labels.setdefault(system, system_label(plan, method, variant, source))
    summary["method"] = summary["method"].str.removeprefix(PUBLISHED)
    style_of = PlotStyles(plan)
    plot_styles = {system: style_of(*system) for system in labels}
    targets = list(dict.fromkeys(summary["target"]))

    width = max(3.3 * len(plan.curves), 8)
    columns = int(width / max(1.8, 0.7 + 0.075 * max(map(len, labels.values()), default=0))) or 1
    height = 3 * len(targets) + 0.7 + 0.2 * (len(labels) // columns)
    figure = Figure(figsize=(width, height), layout="constrained")
    grid = figure.subplots(len(targets), len(plan.curves), squeeze=False)
    for target, panels in zip(targets, grid, strict=True):
        for metric, panel in zip(plan.curves, panels, strict=True):
            _draw_metric(panel, summary[summary["target"] == target], metric, plot_styles)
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


def _draw_metric(panel: Axes, summary: pd.DataFrame, metric: str, systems: dict[System, PlotStyle]) -> None:
    for (*system, released), rows in summary.groupby(["method", "variant", "source", "released"], sort=False):
        index = list(systems).index(tuple(system))  # type: ignore[arg-type]
        colour, marker, line = list(systems.values())[index]
        found = rows.dropna(subset=metric).sort_values("fraction")
        x, y, spread = 100 * found["fraction"], found[metric], found[f"{metric}_sd"]
        if released:
            panel.plot(x, y, "--", color=colour, linewidth=1.1, marker=".", markersize=3)
        else:
            panel.plot(
                x, y, color=colour, linestyle=line, linewidth=1.8, marker=marker, markersize=5, zorder=3
            )
        if spread.notna().any():
            # One seed has no spread, so the band breaks off there. A bar shows a spread between two breaks.
            panel.fill_between(x, y - spread, y + spread, color=colour, alpha=0.2, linewidth=0)
            panel.vlines(x, y - spread, y + spread, color=colour, alpha=0.35, linewidth=4)
        missing = 100 * rows.loc[rows["runs"] == 0, "fraction"]
        if len(missing):
            # In a strip under the data, so that a missing run cannot be read as a score.
            height = [0.025 + 0.035 * index] * len(missing)
            panel.plot(
                missing, height, "x", color=colour, markersize=4, transform=panel.get_xaxis_transform()
            )
    fractions = sorted(set(summary["fraction"]))
    percents = [100 * fraction for fraction in fractions]
    panel.set_xscale("log")
    panel.set_xticks(percents, list(map(percent, fractions)))
    panel.set_xlim(percents[0] / math.sqrt(2), percents[-1] * math.sqrt(2))
    if (summary["runs"] == 0).any():
        low, high = panel.get_ylim()
        ticks = [tick for tick in panel.get_yticks() if low <= tick <= high]
        panel.set_ylim(low - (high - low) * 0.045 * len(systems), high)
        panel.set_yticks(ticks)
    panel.minorticks_off()
    panel.set_title(metrics.metric(metric).label)
    tidy(panel)


def draw_dial(plan: Plan, scores: pd.DataFrame) -> Figure:
    """Draw style against content as each method's strength is turned up."""
    plan = plan.model_copy(update={"metrics": ["s_acc", "hbleu", "self_bleu"]})
    targets = summarise_systems(plan, scores).groupby("target", sort=False)
    figure = Figure(figsize=(6.5, 4.8 * len(targets)), layout="constrained")
    for (target, rows), [panel] in zip(targets, figure.subplots(len(targets), squeeze=False), strict=True):
        content = "hbleu" if rows["hbleu"].notna().any() else "self_bleu"
        systems = rows.dropna(subset="s_acc").groupby(["method", "source", "fraction"], sort=False)
        plot_styles = PlotStyles(plan)
        for (method, source, fraction), points in systems:
            system = system_label(plan, str(method), "", str(source))
            label = f"{system}, {percent(points['fraction'].max())}%"
            own = (row for row in plan.rows if row.run.method == method)
            dials = {row.run.variant: row.dial for row in own if row.dial is not None}
            if dials:
                points = points.assign(dial=points["variant"].map(dials)).sort_values("dial")
                for x, y, dial in points[[content, "s_acc", "dial"]].to_numpy():
                    panel.annotate(f"{dial:g}", (x, y), (5, 4), textcoords="offset points", fontsize=8)
            # A system's other fractions get other marks, as its other sources do.
            colour, marker, _ = plot_styles(str(method), "", f"{source} {fraction}")
            fill = "white" if str(method).startswith(PUBLISHED) else colour
            form = marker + ("-" if dials else "")
            panel.plot(
                points[content], points["s_acc"], form, color=colour, markerfacecolor=fill, label=label
            )
        panel.set(title=plan.data_labels[str(target)], xlabel=metrics.metric(content).label, ylabel="S-acc")
        if len(systems):
            panel.legend(frameon=False, fontsize=8, loc="upper center", bbox_to_anchor=(0.5, -0.15), ncols=2)
        tidy(panel)
    return figure


def _success_of_surest(success: Array, confidence: Array) -> Array:
    """Compute the mean success of the most confident outputs, for each of `PERCENTS_KEPT`."""
    ordered = success[np.argsort(-confidence, kind="stable")]
    return np.array([ordered[: max(len(ordered) * kept // 100, 1)].mean() for kept in PERCENTS_KEPT])


def draw_confidence(plan: Plan, folders: Sequence[Path]) -> Figure:
    """Draw how predicted success rises as a system's least sure outputs are dropped, as a mean over seeds."""
    by_name, curves = {folder.name: folder for folder in folders}, defaultdict(list)
    style_of, plot_styles = PlotStyles(plan), {}
    for run in plan.runs():
        folder = by_name.get(run.name)
        if not (folder and (folder / CONFIDENCE).is_file()):
            continue
        sentences = read_sentences(str(folder))
        if "success" in sentences:
            label = f"{run_label(plan, run)}, {plan.data_label(run.target, run.fraction)}"
            confidence = np.loadtxt(folder / CONFIDENCE, ndmin=1)
            setting = f"{run.source} {run.target} {run.fraction}"
            plot_styles[label] = style_of(run.method, run.variant, setting)
            curves[label].append(_success_of_surest(sentences["success"], confidence))
    figure = Figure(figsize=(6.5, 4), layout="constrained")
    panel = figure.subplots()
    for label, seeds in curves.items():
        colour, marker, line = plot_styles[label]
        panel.plot(PERCENTS_KEPT, np.mean(seeds, 0), color=colour, marker=marker, linestyle=line, label=label)
    panel.set(
        xlabel="Percent of the outputs kept, the surest first", ylabel="Predicted success", xlim=(103, 7)
    )
    if curves:
        panel.legend(frameon=False, fontsize=8)
    else:
        panel.set_title("No run has both confidences and the metric success.")
    tidy(panel)
    return figure


def _histories(plan: Plan, folders: Sequence[Path]) -> pd.DataFrame:
    paths = {folder.name: folder / HISTORY for folder in folders if (folder / HISTORY).is_file()}
    frames = [
        pd.read_csv(paths[run.name], sep="\t").assign(
            system=run_label(plan, run), data=plan.data_label(run.target, run.fraction)
        )
        for run in plan.runs()
        if run.name in paths
    ]
    return pd.concat(frames) if frames else pd.DataFrame(columns=["system", "data", "phase", "step"])


def draw_rewards(plan: Plan, folders: Sequence[Path]) -> Figure:
    """Draw rewards and dev scores during reinforcement learning, with a row of panels for each direction."""
    history = _histories(plan, folders)
    rewards = {
        name: name.replace("reward_", "Reward: ") for name in history.columns if name.startswith("reward_")
    }
    titles, systems = rewards | DEV_LABELS, list(dict.fromkeys(history["system"]))
    style_of = PlotStyles(plan)
    plot_styles = {run_label(plan, run): style_of(run.method, run.variant) for run in plan.runs()}
    lines: dict[str, dict[str, Any]] = {
        system: {"color": plot_styles[system].colour, "marker": plot_styles[system].marker, "markersize": 4}
        for system in systems
    }
    groups = list(history.groupby(["data", "phase"], sort=False))
    figure = Figure(figsize=(max(2.8 * len(titles), 8), 2.6 * len(groups) + 1), layout="constrained")
    if not groups:
        figure.text(0.5, 0.5, "The runs of this figure are missing.", ha="center")
        return figure
    grid = figure.subplots(len(groups), len(titles), squeeze=False, sharex="row")
    for ((data, phase), rows), panels in zip(groups, grid, strict=True):
        for (column, title), panel in zip(titles.items(), panels, strict=True):
            for system, line in lines.items():
                own = rows[rows["system"] == system].dropna(subset=column).groupby("step")[column].mean()
                if list(own.index) == [0]:
                    panel.axhline(own[0], linestyle=":", **line)
                else:
                    panel.plot(own.index, own, linewidth=1.3, markevery=max(1, len(own) // 5), **line)
            panel.set(title=title, xlabel="Step")
            tidy(panel)
        panels[0].set_ylabel(f"{data}, {phase}")
    legend = [Line2D([], [], label=system, **line) for system, line in lines.items()]
    figure.legend(handles=legend, loc="outside upper center", ncols=len(titles) + 1, frameon=False)
    return figure
