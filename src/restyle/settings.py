"""The base class of all settings, the types that they share, and merging one configuration into another."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError

from restyle.errors import RestyleError

# Names become parts of paths, in which "_" and "+" are separators.
_NAME, _VARIANT = r"^[A-Za-z0-9][A-Za-z0-9-]*$", r"^[A-Za-z0-9][A-Za-z0-9_-]*$"
# A title reaches spreadsheets, so it may not start like a formula.
_TITLE = r"^(\w[^\p{C}]*|[+-][0-9]+)$"
_IN_WORDS = {
    _NAME: "a name may have only the letters A to Z, digits and hyphens, and cannot start with a hyphen",
    _VARIANT: "a variant's name may have only the letters A to Z, digits, hyphens and underscores, "
    "and must start with a letter or a digit",
    _TITLE: "this must be one line that starts with a letter or a digit",
}

Name = Annotated[str, StringConstraints(pattern=_NAME)]
VariantName = Annotated[str, StringConstraints(pattern=_VARIANT)]
Title = Annotated[str, StringConstraints(pattern=_TITLE)]
Fraction = Annotated[float, Field(gt=0, le=1)]
Probability = Annotated[float, Field(ge=0, lt=1)]


class Strict(BaseModel):
    """Settings that refuse unknown keys. The docstring under a field is its entry in the manual."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True)

    manual_section: ClassVar[tuple[str, str]]
    """The title and the first words of its own section in the manual, if it has one."""

    @classmethod
    def parse(cls, values: Mapping[str, Any] | str, where: str) -> Self:
        """Check a mapping or JSON text, and name each bad key in the error."""
        try:
            return cls.model_validate_json(values) if isinstance(values, str) else cls.model_validate(values)
        except ValidationError as error:
            problems = "".join(f"\n  {_explain(problem)}" for problem in error.errors())
            raise RestyleError(f"Bad {where}:{problems}") from None


def bad_configuration(problem: str) -> RestyleError:
    return RestyleError(f"Bad configuration:\n  {problem}")


def _explain(problem: Mapping[str, Any]) -> str:
    key = ".".join(str(part) for part in problem["loc"] if part != "[key]")
    match problem["type"]:
        case "extra_forbidden":
            return f"{key}: unknown key"
        case "missing":
            return f"{key}: missing"
        case "value_error":
            return f"{key}: {problem['ctx']['error']}".removeprefix(": ")
    expected = _IN_WORDS.get(problem.get("ctx", {}).get("pattern"), problem["msg"])
    return f"{key}: {expected} (got {problem['input']!r})"


def merge(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in changes.items():
        nested = isinstance(value, Mapping) and isinstance(merged.get(key), Mapping)
        merged[key] = merge(merged[key], value) if nested else value
    return merged


def applying(phrases: Mapping[str, object]) -> list[str]:
    """Return the phrases whose condition is true."""
    return [phrase for phrase, applies in phrases.items() if applies]
