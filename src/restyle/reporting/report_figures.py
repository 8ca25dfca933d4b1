"""The report's own figures: style against content, and how each run's training went."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import matplotlib as mpl
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from restyle import metrics
from restyle.experiment.run import PUBLISHED
from restyle.planning.plans import Plan
from restyle.reporting.collect import system_label
from restyle.reporting.figures import COLOURS, DEV_LABELS, FIGURE_STYLE, PlotStyles, tidy
from restyle.storage.files import HISTORY, read_record

# A figure of this width can be read on a phone, and several fit beside each other on a desk.
PHONE_INCHES = 4.2
# Two labels of so many characters fit beside each other.
SHORT_LABEL = 27
# The phase of the one check that a method without checkpoints gets.
END = "end"
RING: dict[str, Any] = {"color": "black", "markerfacecolor": "none", "markersize": 10, "zorder": 4}


@mpl.rc_context(FIGURE_STYLE)
def style_against_content(plan: Plan, summary: pd.DataFrame, title: str) -> Figure:
    """Draw a point for each system of one target and fraction."""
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


BY_REWRITES = {"dev_hbleu": "Dev BLEU", "dev_self_bleu": DEV_LABELS["dev_self_bleu"]}


@dataclass(frozen=True)
class Training:
    """How one run's training went: its history, and the checkpoints that were chosen."""

    history: pd.DataFrame
    threshold: float
    reached: bool | None
    """None if the run was checked against the rewrites of dev, and not by a judge."""
    scored: dict[str, Mapping[str, float]]
    """For each phase that gave the final weights, its chosen step with the dev scores there."""

    @classmethod
    def read(cls, folder: Path) -> Self:
        history = pd.read_csv(folder / HISTORY, sep="\t", dtype={"phase": str})
        history = history.reindex(
            columns=["phase", "step", "loss", "loss_1", "weight", "dev_hbleu", *DEV_LABELS]
        )
        history["loss"] = history["loss"].fillna(history["loss_1"])
        record = read_record(folder / "run.json", "run")
        chosen, checked = record["selection"], history.dropna(subset="dev_self_bleu")["phase"]
        scored = chosen.get("phases") or dict.fromkeys(checked.tail(1), chosen)
        threshold = record["settings"]["selection"]["threshold"]
        return cls(history, threshold, chosen.get("reached_threshold"), scored)

    def labels(self) -> dict[str, str]:
        """Name the two columns of dev scores, of which the first chose the checkpoint."""
        return DEV_LABELS if self.reached is not None else BY_REWRITES

    def steps(self) -> pd.DataFrame:
        """Return the training steps, without the style weights that were tried on dev afterwards."""
        return self.history[self.history["weight"].isna() & (self.history["phase"] != END)]

    def phases(self) -> pd.DataFrame:
        """Return each phase's `length` and `start`. Its steps go on from those of the phase before."""
        lengths = self.steps().groupby("phase", sort=False)["step"].max()
        return pd.DataFrame({"length": lengths, "start": lengths.cumsum() - lengths})

    def overall_step(self, phase: str, step: float) -> int:
        """Count a phase's step from the start of training, as the figure's axis does."""
        phases = self.phases()
        return int(step + phases["start"].get(phase, phases["length"].sum()))

    def has_curve(self) -> bool:
        return bool((self.history["phase"] != END).any())

    def in_words(self) -> str:
        verb = "reaches" if self.reached else "misses"
        said = [self._choice(phase, chosen) for phase, chosen in self.scored.items()]
        if len(phases := self.phases()) > 1:
            said.insert(0, f"Phases: {', '.join(phases.index)}.")
        if self.reached is not None:
            said.append(f"The run {verb} its threshold of {self.threshold:g}.")
        return " ".join(said)

    def _choice(self, phase: str, chosen: Mapping[str, float]) -> str:
        name, key = ("BLEU", "dev_hbleu") if self.reached is None else ("S-acc", "dev_s_acc")
        scores = f"a dev {name} of {chosen[key]:.1f} and a self-BLEU of {chosen['dev_self_bleu']:.1f}"
        if phase == END:
            return f"It has no checkpoints to choose from, and has {scores}."
        if "weight" in chosen:
            return f"Of the weights of style that were tried, {chosen['weight']:g} was scored, with {scores}."
        last = self.history[self.history["phase"] == phase].dropna(subset=key).iloc[-1]
        step, end = (self.overall_step(phase, each["step"]) for each in (chosen, last))
        if step == end:
            return f"The last check of the phase “{phase}” was scored, at step {step:,}, with {scores}."
        return (
            f"Step {step:,}, in the phase “{phase}”, was scored, with {scores}. Training went on to "
            f"step {end:,}, and ended at {last[key]:.1f} and {last['dev_self_bleu']:.1f}."
        )


@mpl.rc_context(FIGURE_STYLE)
def draw_training(training: Training, title: str) -> Figure:
    """Draw the loss above the dev scores. Steps are counted from the start of training."""
    steps, tried, phases = training.steps(), training.history.dropna(subset="weight"), training.phases()
    lengths, starts = phases["length"], phases["start"]
    figure = Figure(figsize=(PHONE_INCHES, 4.2), layout="constrained")
    loss, dev = figure.subplots(2, sharex=tried.empty, height_ratios=(2, 3))
    for phase, rows in steps.groupby("phase", sort=False):
        loss.plot(rows["step"] + starts[phase], rows["loss"], color="#444444", linewidth=1)
        _mark_phase(loss, str(phase), starts[phase], lengths[phase] / max(lengths.sum(), 1))
        if tried.empty:
            dev.axvline(starts[phase], color="grey", linewidth=0.6)
            _plot_scores(dev, rows["step"] + starts[phase], rows, training.labels())
    _plot_scores(dev, tried["weight"], tried, training.labels())
    for phase, chosen in training.scored.items():
        place = chosen.get("weight", training.overall_step(phase, chosen["step"]))
        dev.plot([place] * 2, [chosen[column] for column in training.labels()], "o", label="Scored", **RING)
    if training.reached is not None:
        dev.axhline(training.threshold, color=COLOURS[0], linestyle="--", linewidth=1, label="Threshold")
    loss.set(title=title, ylabel="Loss", xlabel="" if tried.empty else "Training step")
    if steps["loss"].min() > 0:
        loss.set_yscale("log")
        loss.yaxis.set_major_formatter("{x:g}")
        loss.yaxis.set_minor_formatter("")
    loss.xaxis.set_major_formatter("{x:,.0f}")
    loss.locator_params("x", nbins=5, integer=True)
    # It leaves room for the phases' names.
    loss.margins(y=0.25)
    dev.set(xlabel="Training step" if tried.empty else "Weight of style", ylabel="Dev", ylim=(-4, 106))
    for panel in (loss, dev):
        tidy(panel)
        panel.grid(False, axis="x")
    lines = {line.get_label(): line for line in dev.lines if not line.get_label().startswith("_")}
    figure.legend(lines.values(), lines, loc="outside lower center", frameon=False, fontsize=8, ncols=2)
    return figure


def _plot_scores(panel: Axes, places: pd.Series, rows: pd.DataFrame, labels: Mapping[str, str]) -> None:
    for (column, label), colour in zip(labels.items(), COLOURS, strict=False):
        checked = rows[column].notna()
        panel.plot(places[checked], rows[column][checked], ".-", color=colour, linewidth=1.2, label=label)


def _mark_phase(panel: Axes, name: str, start: float, share: float) -> None:
    """Mark the start of a phase, and name it if the name fits its share of the panel."""
    panel.axvline(start, color="grey", linewidth=0.6)
    if len(name) < 55 * share:
        where: dict[str, Any] = {"xycoords": ("data", "axes fraction"), "textcoords": "offset points"}
        panel.annotate(
            name, (start, 1), (2, 0), fontsize=8, color="#555555", in_layout=False, va="top", **where
        )
