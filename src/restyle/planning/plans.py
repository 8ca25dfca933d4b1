"""Plans: what a table or a figure shows besides scores. Planning writes them, and reporting reads them."""

from typing import Literal

from pydantic import Field

from restyle.experiment.printed import Split
from restyle.experiment.run import Run, percent
from restyle.experiment.study import FigureKind
from restyle.settings import Strict


class Row(Strict):
    run: Run
    printed: dict[str, float] = Field(default_factory=dict)
    direction: str = "both"
    widths: tuple[int, int] | None = None
    """The widths of the run's network and of its paper's, if they differ."""
    dial: float | None = None
    """The strength that the run is set to, if its method has one."""
    baseline: Run | None = None
    """The system over which the row gets its margin."""


class Plan(Strict):
    name: str = ""
    """The study's name, from which its table gets a label in LaTeX."""
    title: str
    metrics: list[str]
    curves: list[str]
    rows: list[Row]
    labels: dict[str, str]
    data_labels: dict[str, str]
    paper_sizes: dict[str, int]
    notes: list[str]
    pool_notes: list[str] = Field(default_factory=list)
    departures: dict[str, list[str]] = Field(default_factory=dict)
    """How runs differ from their papers, under a description of those runs."""
    styles: dict[str, tuple[str, str]] = Field(default_factory=dict)
    samples: int = 0
    data: dict[str, str] = Field(default_factory=dict)
    """The prepared folder of each target whose references the samples show."""
    variants: dict[str, list[str]] = Field(default_factory=dict)
    """Each method's variants in the whole experiment, so that all its figures draw a variant alike."""
    released: list[str] = Field(default_factory=list)
    """The systems whose outputs come from elsewhere, so that all figures draw them alike too."""
    unranked: list[str] = Field(default_factory=list)
    """The methods whose rows are yardsticks, and so are never the best."""
    details: bool = True

    def runs(self) -> list[Run]:
        return list(dict.fromkeys(row.run for row in self.rows))

    def data_label(self, target: str, fraction: float | None) -> str:
        """Name a target and a fraction, such as "Yelp 1%". The copy of the input has no fraction."""
        return self.data_labels[target] + (f" {percent(fraction)}%" if fraction else "")


class StoredStudy(Strict):
    plan: Plan
    figures: list[FigureKind]
    has_departures: bool
    runs: dict[str, list[str]]
    """Each row whose committed scores stand for the configured run, with the metrics that apply to it."""


class StoredPlan(Strict):
    reference: str
    """The folder of the experiment's committed results."""
    studies: list[StoredStudy]


class ShownMetrics(Strict):
    by_row: dict[str, list[str]]


class Section(Strict):
    """A table of the report."""

    name: str
    files: list[str]
    """The table as Markdown and in its other formats, and then its figures."""
    metrics: list[str] = Field(default_factory=list)
    entrants: dict[str, str] = Field(default_factory=dict)
    """The runs among which it names a leader, each with the direction that counts."""
    missing: list[str] = Field(default_factory=list)
    """Its runs that have not been made."""


class ReportPlan(Strict):
    plan: Plan
    """The rows of all studies together."""
    scores: str
    folders: dict[str, str]
    """The folder of each run that exists, by the run's name."""
    sections: list[Section]
    shown: list[str] = Field(default_factory=list)
    """The metrics that are given for each output."""


class JudgeRow(Strict):
    kind: Literal["Style", "Domain", "Content", "Strength", "Fluency"]
    label: str
    folder: str
    printed: float | None


class JudgePlan(Strict):
    rows: list[JudgeRow]
    notes: list[str]


class CorpusRow(Strict):
    label: str
    folder: str
    printed: dict[Split, int]


class CorpusPlan(Strict):
    rows: list[CorpusRow]
    notes: list[str]


class Contender(Strict):
    label: str
    direction: str
    folders: dict[int, str]
    """The folder of each of its runs that exists, by seed."""
    printed: float | None
    released: str | None = None
    """The folder of its authors' own outputs, if the experiment scores them."""
    paper_source_size: int | None = None
    """The number of sentences that its source has in the paper, if the claim compares sources."""


class Comparison(Strict):
    claim: str
    where: str
    data: str = ""
    metric: str | None = None
    target: str = ""
    controlled: bool = False
    """It is an ablation or about S-acc, and so needs one fixed style weight."""
    contenders: list[Contender] = Field(default_factory=list)
    """The first is said to be better than all the others."""
    stand_ins: list[str] = Field(default_factory=list)
    """The corpora that are not the paper's."""
    reduced: bool = False
    """A pool or a network is smaller than the paper's, or the corpus is split otherwise."""


class ClaimPlan(Strict):
    rows: list[Comparison]
    notes: list[str]
    seeds: dict[str, list[tuple[str, ...]]] = Field(default_factory=dict)
    """By target, the folders of each system that has several seeds. They lend their variance to the rest."""
    full_size: str | None = None
    """The CSV file with the verdicts at the papers' sizes."""


class RatedSet(Strict):
    name: str
    label: str
    scores: str
    """The file with a row for each rating."""
    human: str | None
    note: str


class AgreementPlan(Strict):
    sets: list[RatedSet]
    """The heads of `success` are fitted to the first."""
    systems: dict[str, str]
    """The `sentences.csv` of each row of that data set that has `success`, by the row's name."""
