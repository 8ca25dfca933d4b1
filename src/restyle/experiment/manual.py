"""Writes the manual's page of settings, and the configuration's schema, from the settings' declarations."""

import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from restyle.data.settings import DataSettings
from restyle.experiment.corpora import OwnCorpus, OwnOutputs
from restyle.experiment.experiment import Experiment
from restyle.experiment.schema import meaning, schema_text
from restyle.experiment.study import Study, Survey
from restyle.methods import method_names, registration
from restyle.metrics.settings import JudgeSettings
from restyle.networks.settings import NetworkSettings, OptimiserSettings

Sections = dict[type[BaseModel], tuple[str, str]]

FIRST: Sections = {
    Experiment: ("Experiment", ""),
    OwnCorpus: ("Corpus", "An entry of `corpora`."),
    OwnOutputs: ("Outputs", "An entry of `outputs`."),
    Study: ("Study", ""),
    Survey: ("Survey", ""),
    DataSettings: ("Data", ""),
}
LAST: Sections = {
    NetworkSettings: ("Network", ""),
    JudgeSettings: ("Judge", "The style judge and the domain judge."),
    OptimiserSettings: ("Optimiser", ""),
}


def _declared_sections(annotation: Any) -> Sections:
    """Find the manual's sections that a class of settings declares, or its parents and its fields do."""
    found: Sections = {}
    inner = get_args(annotation)
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        classes = reversed(annotation.__mro__)
        found = {each: vars(each)["manual_section"] for each in classes if "manual_section" in vars(each)}
        inner = tuple(field.annotation for field in annotation.model_fields.values())
    for each in inner:
        found |= _declared_sections(each)
    return found


@cache
def _sections() -> Sections:
    """List all sections in order. A method's has its label as its title, unless its settings give another."""
    sections = dict(FIRST)
    for method in map(registration, method_names()):
        sections |= _declared_sections(method.settings)
        sections.setdefault(method.settings, (method.label, ""))
    return sections | LAST


def _default(model: type[BaseModel], name: str) -> Any:
    return model.model_fields[name].get_default(call_default_factory=True)


def _json(value: object) -> str:
    return f"`{json.dumps(to_jsonable_python(value))}`"


def _rows(model: type[BaseModel], prefix: str = "", given: BaseModel | None = None) -> Iterator[str]:
    parent = next((each for each in model.__mro__[1:] if each in _sections()), None)
    for name, field in model.model_fields.items():
        default = getattr(given, name) if given else _default(model, name)
        if parent and name in parent.model_fields and default == _default(parent, name):
            continue
        if not isinstance(default, BaseModel):
            shown = "required" if field.is_required() else _json(default)
            yield f"| `{prefix}{name}` | {shown} | {meaning(model, name)} |"
        elif kind := next((each for each in _sections() if isinstance(default, each)), None):
            own = {key: value for key, value in default if value != _default(kind, key)}
            title = _sections()[kind][0]
            yield f"| `{prefix}{name}` | {_json(own) if own else ''} | See [{title}](#{title.lower()}). |"
        else:
            yield from _rows(type(default), f"{prefix}{name}.", default)


def manual() -> str:
    lines = [
        "# Settings",
        "",
        "An unknown key or an impossible value stops the workflow before any job. Training defaults to",
        "each paper's values and, where it is silent, its authors' code. \"Empty\" means `null`.",
    ]
    for model, (title, note) in _sections().items():
        lines += ["", f"## {title}", "", *([note, ""] if note else [])]
        lines += ["| Key | Default | Meaning |", "|---|---|---|", *_rows(model)]
    return "\n".join(lines) + "\n"


def generated_files() -> dict[str, str]:
    """Give the text of each generated file, by its path from the root of the repository."""
    return {"docs/reference/settings.md": manual(), "workflow/schemas/config.schema.yaml": schema_text()}


if __name__ == "__main__":
    for path, text in generated_files().items():
        Path(path).write_text(text, encoding="utf-8")
