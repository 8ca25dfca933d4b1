"""Studies, and the plan from which a table or a figure is made."""

from typing import Literal

from pydantic import Field, NonNegativeInt

from restyle.config.base import Fraction, Name, Strict
from restyle.config.run import Run

Metric = Literal[
    "d_acc", "s_acc", "hbleu", "self_bleu", "g_score", "g_geometric", "unchanged", "doubled",
    "content", "content_shuffled", "strength", "overall", "perplexity", "perplexity_pooled",
    "evaluator_semantic", "evaluator_style",
]  # fmt: skip


class Match(Strict):
    """Picks runs. A key that is left out matches every run, and a list matches any of its values."""

    method: str | list[str] | None = None
    variant: str | list[str] | None = None
    source: str | list[str] | None = None
    target: str | list[str] | None = None
    fraction: Fraction | list[Fraction] | None = None
    seed: int | list[int] | None = None

    def wanted(self) -> dict[str, list[object]]:
        given = self.model_dump(exclude_none=True)
        return {key: value if isinstance(value, list) else [value] for key, value in given.items()}

    def __call__(self, run: Run) -> bool:
        return all(getattr(run, key) in values for key, values in self.wanted().items())


class Study(Strict):
    """A set of runs and how to show them. An axis that is left out has the experiment's values."""

    title: str
    """Heading of the table."""
    methods: list[Name] | None = None
    """Methods to train. An empty list trains none."""
    variants: list[str] | None = None
    """Variants of each method."""
    sources: list[Name] | None = None
    """Source domains."""
    targets: list[Name] | None = None
    """Target domains."""
    fractions: list[Fraction] | None = None
    """Shares of the target's training set."""
    seeds: list[NonNegativeInt] | None = None
    """Seeds."""
    exclude: list[Match] = Field(default_factory=list)
    """Runs to leave out, besides those that the experiment excludes."""
    published: Literal["none", "matching", "all"] = "none"
    """Released outputs to score too: none, those of the study's own runs, or all for its targets."""
    metrics: list[Metric] = Field(
        ["d_acc", "s_acc", "hbleu", "g_score", "g_geometric", "self_bleu", "unchanged", "doubled"],
        min_length=1,
    )
    """Columns of the table."""
    curves: list[Metric] = Field(default_factory=list)
    """Metrics to draw against the fraction, one panel each. Empty: no figure."""
    directions: bool = False
    """Give each direction of transfer its own rows, in place of one row for both."""
    samples: NonNegativeInt = 0
    """Test sentences of each direction to show through every system, in `samples/<study>`."""
    reward_curves: bool = False
    """Draw rewards and dev scores against the step, in `figures/<study>_rewards`."""


class PrintedRow(Strict):
    method: Name
    source: str = ""
    target: Name | list[Name]
    """The paper's data set, and any that stands in for it."""
    fraction: Fraction
    direction: Name = "both"
    scores: dict[Metric, float]


class PrintedJudge(Strict):
    source: str = ""
    target: Name
    accuracy: float


class Printed(Strict):
    """Figures as the papers print them."""

    rows: list[PrintedRow]
    judges: list[PrintedJudge]


class Row(Strict):
    run: Run
    printed: dict[Metric, float] = Field(default_factory=dict)
    direction: str = "both"


class Plan(Strict):
    """All that a study's table and figure show besides scores."""

    title: str
    metrics: list[Metric]
    curves: list[Metric]
    rows: list[Row]
    labels: dict[str, str]
    data_labels: dict[str, str]
    paper_sizes: dict[str, int]
    notes: list[str]
    styles: dict[str, tuple[str, str]] = Field(default_factory=dict)
    samples: int = 0


class JudgeRow(Strict):
    kind: Literal["Style", "Domain", "Content", "Strength", "Fluency"]
    label: str
    folder: str
    printed: float | None


class JudgePlan(Strict):
    rows: list[JudgeRow]
    notes: list[str]
