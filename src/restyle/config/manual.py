"""Prints docs/settings.md from the settings' declarations."""

import json
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from restyle.config.adaptation import DastSettings, FinetuneSettings
from restyle.config.baselines import CrossAlignSettings, MdsSettings
from restyle.config.corpora import OwnCorpus, OwnOutputs
from restyle.config.deleting import CycleRlSettings, DeleteRetrieveSettings, SmaeSettings
from restyle.config.editor import EditorSettings
from restyle.config.experiment import Experiment
from restyle.config.pretrained import DEFAULTS, PretrainedSettings
from restyle.config.registry import DataSettings
from restyle.config.rls import RlsSettings
from restyle.config.settings import (
    AutoencoderSettings,
    JudgeSettings,
    MethodSettings,
    NetworkSettings,
    OptimiserSettings,
)
from restyle.config.study import Study
from restyle.config.survey import Survey

SECTIONS: dict[type[BaseModel], tuple[str, str]] = {
    Experiment: ("Experiment", ""),
    OwnCorpus: ("Corpus", "An entry of `corpora`."),
    OwnOutputs: ("Outputs", "An entry of `outputs`."),
    Study: ("Study", ""),
    Survey: ("Survey", ""),
    DataSettings: ("Data", ""),
    MethodSettings: ("Training", "Every method takes these under `training`, and those of its own section."),
    AutoencoderSettings: ("DAST", "Also for ControlGen, Finetune and DAST-C."),
    FinetuneSettings: ("Finetune only", ""),
    DastSettings: ("DAST only", "DAST-C has `pair_weight` too."),
    DeleteRetrieveSettings: ("Delete&Retrieve", ""),
    CycleRlSettings: ("CycleRL", ""),
    SmaeSettings: ("SMAE", ""),
    RlsSettings: ("RLS", ""),
    CrossAlignSettings: ("CrossAlign", ""),
    MdsSettings: ("MDS", ""),
    EditorSettings: ("restyle", "Our own method."),
    PretrainedSettings: (
        "Pretrained",
        f"With `restyle.pretrained`, these become the defaults under `restyle`: `{json.dumps(DEFAULTS)}`.",
    ),
    NetworkSettings: ("Network", ""),
    JudgeSettings: ("Judge", "The style judge and the domain judge."),
    OptimiserSettings: ("Optimiser", ""),
}


def _meaning(model: type[BaseModel], name: str) -> str | None:
    """A subclass that only changes a default says nothing, so its parent's words hold."""
    fields = (each.model_fields.get(name) for each in model.__mro__ if issubclass(each, BaseModel))
    return next((field.description for field in fields if field and field.description), None)


def _default(model: type[BaseModel], name: str) -> Any:
    return model.model_fields[name].get_default(call_default_factory=True)


def _json(value: object) -> str:
    return f"`{json.dumps(to_jsonable_python(value))}`"


def _rows(model: type[BaseModel], prefix: str = "", given: BaseModel | None = None) -> Iterator[str]:
    parent = next((each for each in model.__mro__[1:] if each in SECTIONS), None)
    for name, field in model.model_fields.items():
        default = getattr(given, name) if given else _default(model, name)
        if parent and name in parent.model_fields and default == _default(parent, name):
            continue
        if not isinstance(default, BaseModel):
            shown = "required" if field.is_required() else _json(default)
            yield f"| `{prefix}{name}` | {shown} | {' '.join(str(_meaning(model, name)).split())} |"
        elif kind := next((each for each in SECTIONS if isinstance(default, each)), None):
            own = {key: value for key, value in default if value != _default(kind, key)}
            title = SECTIONS[kind][0]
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
    for model, (title, note) in SECTIONS.items():
        lines += ["", f"## {title}", "", *([note, ""] if note else [])]
        lines += ["| Key | Default | Meaning |", "|---|---|---|", *_rows(model)]
    return "\n".join(lines)


if __name__ == "__main__":
    print(manual())
