"""Human evaluations, and the plan from which their sheets are made."""

from typing import Literal, Self

from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from restyle.experiment.study import Match
from restyle.settings import Strict, Title

Kind = Literal["preference", "scales", "choice"]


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
    """Sheets to make."""
    seed: NonNegativeInt = 0
    """Decides the sentences and their order."""

    @model_validator(mode="after")
    def _has_rivals(self) -> Self:
        if bool(self.against) != (self.kind == "preference"):
            raise ValueError("a `preference` survey needs `against`, and no other takes it")
        return self


class Rated(Strict):
    label: str
    folder: str | None
    """Of its run. Empty: the first references."""


class SurveyPlan(Strict):
    name: str
    survey: Survey
    data: str
    systems: list[Rated]
    """The rated one, then its rivals."""
    printed: dict[str, dict[str, list[float]]]
    """The paper's figures, by rival or direction, and by question."""
    notes: list[str]


class SurveyPlans(Strict):
    plans: list[SurveyPlan]
