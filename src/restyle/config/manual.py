"""Prints docs/settings.md from the settings' declarations."""

import json
from collections.abc import Iterator

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from restyle.config.experiment import Experiment
from restyle.config.registry import DataSettings
from restyle.config.settings import AutoencoderSettings, JudgeSettings, OptimiserSettings
from restyle.config.study import Study

SECTIONS: dict[type[BaseModel], str] = {
    Experiment: "Experiment",
    Study: "Study",
    DataSettings: "Data",
    AutoencoderSettings: "Training",
    JudgeSettings: "Judge",
    OptimiserSettings: "Optimiser",
}


def _rows(model: type[BaseModel], prefix: str = "") -> Iterator[str]:
    for name, field in model.model_fields.items():
        default = field.get_default(call_default_factory=True)
        if not isinstance(default, BaseModel):
            shown = "required" if field.is_required() else f"`{json.dumps(to_jsonable_python(default))}`"
            yield f"| `{prefix}{name}` | {shown} | {field.description} |"
        elif section := SECTIONS.get(type(default)):
            yield f"| `{prefix}{name}` | | See [{section}](#{section.lower()}). |"
        else:
            yield from _rows(type(default), f"{prefix}{name}.")


def manual() -> str:
    lines = [
        "# Settings",
        "",
        "An unknown key or an impossible value stops the workflow before any job. Training defaults to",
        "the DAST paper's values and, where it is silent, its authors' code. \"Empty\" means `null`.",
    ]
    for model, title in SECTIONS.items():
        lines += ["", f"## {title}", "", "| Key | Default | Meaning |", "|---|---|---|", *_rows(model)]
    return "\n".join(lines)


if __name__ == "__main__":
    print(manual())
