"""Studies and surveys: sets of runs, and how to show them or have people rate them."""

import json
from collections.abc import Sequence
from itertools import product
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, NonNegativeInt, PositiveInt, StringConstraints, model_validator

from restyle.data.registry import Release
from restyle.experiment.run import PUBLISHED, Run
from restyle.metrics import metric_names
from restyle.settings import Fraction, Name, Strict, Title, bad_configuration, merge

Kind = Literal["preference", "scales", "choice"]
FigureKind = Literal["curves", "rewards", "dial", "confidence"]
SettingName = Annotated[str, StringConstraints(pattern=r"^\w+(\.\w+)*$")]
# It becomes part of a folder's name.
SweptValue = bool | int | float | Annotated[str, StringConstraints(pattern=r"^[\w.-]+$")] | None

_KEYS = tuple(Run.model_fields)


def _installed(name: str) -> str:
    if name not in metric_names():
        raise ValueError(f"'{name}' is not one of the metrics: {', '.join(metric_names())}")
    return name


MetricName = Annotated[str, AfterValidator(_installed)]


def among(value: object, values: object) -> bool:
    """Tell whether `value` is in `values`, which is a list or stands for a list of one."""
    return value in values if isinstance(values, list) else value == values


def _nested(key: str, value: object) -> dict[str, Any]:
    first, _, rest = key.partition(".")
    return {first: _nested(rest, value) if rest else value}


class Match(Strict):
    """Picks runs. A key that is left out matches every run, and a list matches any of its values."""

    method: str | list[str] | None = None
    variant: str | list[str] | None = None
    source: str | list[str] | None = None
    target: str | list[str] | None = None
    fraction: Fraction | list[Fraction] | None = None
    seed: int | list[int] | None = None

    def wanted(self) -> dict[str, list[object]]:
        given = self.model_dump(include=set(_KEYS), exclude_none=True)
        return {key: value if isinstance(value, list) else [value] for key, value in given.items()}

    def __call__(self, run: Run) -> bool:
        for key in _KEYS:
            values = getattr(self, key)
            if values is not None and not among(getattr(run, key), values):
                return False
        return True


class Axes(Strict):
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
    """Seeds with which each system is trained."""
    sweep: dict[SettingName, Annotated[list[SweptValue], Field(min_length=1)]] = Field(default_factory=dict)
    """Values to try, such as `{style.weight: [0.5, 1, 2]}`. Each combination is a variant."""

    @model_validator(mode="after")
    def _one_list_of_variants(self) -> Self:
        if self.sweep and self.variants is not None:
            raise ValueError("give either `sweep` or `variants`, or put each in one of the `groups`")
        return self

    def swept(self) -> dict[str, dict[str, Any]]:
        """Map a name for each variant of the sweep, such as `style.weight=0.5`, to its settings."""
        variants: dict[str, dict[str, Any]] = {}
        for values in product(*self.sweep.values()) if self.sweep else ():
            names = []
            settings: dict[str, Any] = {}
            for key, value in zip(self.sweep, values, strict=True):
                names.append(f"{key}={value if isinstance(value, str) else json.dumps(value)}")
                settings = merge(settings, _nested(key, value))
            variants["+".join(names)] = settings
        return variants


class Study(Axes):
    """A set of runs and how to show them. An axis that is left out has the experiment's values."""

    title: str
    """Heading of the table."""
    notes: list[str] = Field(default_factory=list)
    """Your own remarks, shown under the table."""
    baseline: Match | None = None
    """A system such as `{method: dast, variant: ""}`. Every other row gets its margin over that one, with an
    interval. Where several systems match, a row takes the one with its own target, fraction and so on."""
    details: bool = True
    """If false, the table has only the names and the metrics, and no notes."""
    in_paper: bool = False
    """One of the two papers prints the study, so the target `paper_tables` makes it."""
    departures: Literal["notes", "table"] = "notes"
    """Where to list how the runs depart from their papers: under the table, or in `<study>_departures`."""
    groups: list[Axes] = Field(default_factory=list)
    """For runs that are not one product. Each group replaces some axes, and the study has all groups."""
    exclude: list[Match] = Field(default_factory=list)
    """Runs to leave out, besides those that the experiment excludes."""
    stand_ins: dict[Name, Name] = Field(default_factory=dict)
    """Stand-ins for this study, which are laid over the experiment's."""
    published: Literal["none", "matching", "all"] | list[Name] = "none"
    """Released outputs to score too: none, those of the study's own runs, or all for its targets. A list
    names methods, and takes theirs from the study's fractions and from all the data."""
    metrics: list[MetricName] = Field(
        ["d_acc", "s_acc", "hbleu", "g_score", "g_geometric", "self_bleu", "unchanged", "doubled"],
        min_length=1,
    )
    """Columns of the table."""
    curves: list[MetricName] = Field(default_factory=list)
    """Metrics to draw against the fraction, one panel each. Empty: no figure."""
    directions: bool | list[Title] = False
    """Give each direction its own rows, in place of one for both. A list names the styles to transfer to."""
    samples: NonNegativeInt = 0
    """Test sentences of each direction to show through every system, in `samples/<study>`."""
    reward_curves: bool = False
    """Draw rewards and dev scores against the step, in `figures/<study>_rewards`."""
    dial: bool = False
    """Draw S-acc against content in `figures/<study>_dial`. A line joins a method's strengths."""
    confidence: bool = False
    """Draw `success` as each model's least sure outputs are dropped, in `figures/<study>_confidence`."""

    def all_swept(self) -> dict[str, dict[str, Any]]:
        """Collect the variants of the study's own sweep and of its groups' sweeps."""
        return {name: values for axes in (self, *self.groups) for name, values in axes.swept().items()}

    def shown(self) -> list[str]:
        """List the metrics of the study's table and of its curves."""
        return list(dict.fromkeys([*self.metrics, *self.curves]))

    def needed(self) -> list[str]:
        """List the metrics that the study shows, and that of its figure of confidence."""
        return [*self.shown(), *(["success"] if self.confidence else [])]

    def figures(self) -> list[FigureKind]:
        wanted: dict[FigureKind, object] = {
            "curves": self.curves,
            "rewards": self.reward_curves,
            "dial": self.dial,
            "confidence": self.confidence,
        }
        return [kind for kind, is_wanted in wanted.items() if is_wanted]

    def baselines(self, rows: Sequence[Run]) -> dict[Run, Run]:
        """Map each system among the study's rows to its baseline, if it has one. Systems have no seed."""
        if not self.baseline:
            return {}
        plain = {"variant": ""} if self.baseline.method and self.baseline.variant is None else {}
        match = self.baseline.model_copy(update=plain)
        offered = list(dict.fromkeys(run.without_seed() for run in rows if match(run)))
        found = {}
        for run in (run for run in rows if run.without_seed() not in offered):
            fitting = _closest(run, offered, any_fraction=match.fraction is not None or not run.fraction)
            if len(fitting) == 1:
                found[run.without_seed()] = fitting[0]
            elif fitting and run.seed is not None:
                names = " and ".join(each.name for each in fitting[:2])
                raise bad_configuration(f"the baseline of {run.name} could be {names}. Give it more keys")
        return found


def _closest(run: Run, systems: list[Run], any_fraction: bool) -> list[Run]:
    """Keep the systems on the run's data, and of those the ones that share most with it."""
    systems = [each for each in systems if each.target == run.target]
    systems = [each for each in systems if any_fraction or each.fraction in (run.fraction, None)]
    for key in ("method", "variant", "source"):
        systems = [each for each in systems if getattr(each, key) == getattr(run, key)] or systems
    return systems


def figure_name(study: str, kind: FigureKind) -> str:
    return study if kind == "curves" else f"{study}_{kind}"


def run_of_release(release: Release, target: str) -> Run:
    method, source = PUBLISHED + release.method, release.source or ""
    return Run(method=method, source=source, target=target, fraction=release.fraction)


class Survey(Strict):
    title: str
    """Heading of the table."""
    kind: Kind
    """`preference` between two outputs, `scales` from 1 to 6, or `choice` between input and output."""
    system: Match
    """The run to rate: the first that matches, such as `{method: dast, target: yelp, fraction: 0.01}`."""
    against: list[Match | Literal["human"]] = Field(default_factory=list)
    """For `preference`: how each rival differs from `system`, such as `{method: dast-c}`, or `human`."""
    to: list[Title] | None = None
    """Styles to transfer to. Empty: both."""
    sentences: PositiveInt = 100
    """Most test sentences for each rival, or for each direction if there is no rival."""
    raters: PositiveInt = 3
    """How many people rate. Each gets a sheet."""
    seed: NonNegativeInt = 0
    """The seed that decides the sentences and their order."""

    @model_validator(mode="after")
    def _has_rivals(self) -> Self:
        if bool(self.against) != (self.kind == "preference"):
            raise ValueError("a `preference` survey needs `against`, and no other takes it")
        return self


class Rated(Strict):
    label: str
    folder: str | None
    """The folder of the system's run. Empty: the first set of references."""


class SurveyPlan(Strict):
    name: str
    survey: Survey
    data: str
    systems: list[Rated]
    """The rated system, then its rivals."""
    printed: dict[str, dict[str, list[float]]]
    """The paper's figures, by rival or direction, and by question."""
    notes: list[str]


class SurveyPlans(Strict):
    plans: list[SurveyPlan]
