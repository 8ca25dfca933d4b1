"""A description of the public interface, as a mapping from each of its parts to what must not change."""

import inspect
import json
import re
import tempfile
import typing
from pathlib import Path

import typer.main
import yaml
from pydantic import BaseModel
from pydantic_core import to_jsonable_python

import restyle
from restyle import plugins
from restyle.cli import app
from restyle.experiment.experiment import Experiment
from restyle.experiment.layers import completed
from restyle.methods import all_shared_jobs, method_names, registration
from restyle.metrics.columns import score_columns
from restyle.model import Model

ROOT = Path(restyle.__file__).parents[2]


def commands(command, name="restyle"):
    """Each flag with its default, and each argument with its place."""
    found = {name: "command"}
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    for parameter in command.params:
        default = "required" if parameter.required else repr(parameter.default)
        if parameter in arguments:
            found[f"{name} argument {arguments.index(parameter)}"] = default
        else:
            found |= {f"{name} {flag}": default for flag in parameter.opts}
    for word in command.list_commands(None) if hasattr(command, "commands") else ():
        found |= commands(command.get_command(None, word), f"{name} {word}")
    return found


def models_in(annotation):
    if inspect.isclass(annotation) and issubclass(annotation, BaseModel):
        return [annotation]
    return [model for part in typing.get_args(annotation) for model in models_in(part)]


def settings(model, prefix):
    """Each key with its default. One that holds further settings has only those."""
    found = {}
    for name, field in model.model_fields.items():
        key, inner = f"{prefix}.{name}", models_in(field.annotation)
        for each in inner:
            found |= settings(each, key)
        if field.is_required():
            found[key] = "required"
        else:
            found |= flat(to_jsonable_python(field.get_default(call_default_factory=True)), key)
    return found


def flat(value, key):
    if not (isinstance(value, dict) and value):
        return {key: json.dumps(value)}
    return {
        name: each for part, inner in value.items() for name, each in flat(inner, f"{key}.{part}").items()
    }


def signature(function, name):
    """Each parameter with its place, unless it is given by name only, and with its default."""
    found = {}
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        where = "by name" if parameter.kind == parameter.KEYWORD_ONLY else place
        default = "required" if parameter.default is parameter.empty else "optional"
        found[f"{name}({parameter.name})"] = f"{where}, {default}"
    return found


def python():
    found = signature(restyle.load, "restyle.load") | signature(Model.transfer, "model.transfer")
    found |= {f"restyle.{name}": "name" for name in restyle.__all__}
    for name in plugins.__all__:
        kind = getattr(plugins, name)
        found[f"restyle.plugins.{name}"] = "name"
        if not issubclass(kind, BaseModel):
            found |= signature(kind.__init__, name)
            ours = [vars(base) for base in kind.__mro__ if base.__module__.startswith("restyle.")]
            found |= {f"{name}.{each}": "name" for names in ours for each in names if each[0] != "_"}
    return found


def targets():
    text = "".join(
        path.read_text()
        for path in [*ROOT.glob("workflow/Snakefile"), ROOT / "Snakefile", *ROOT.glob("workflow/rules/*.smk")]
    )
    found = {f"rule {name}": "name" for name in re.findall(r"^ *rule (\w+):", text, re.MULTILINE)}
    found |= {f"rule {job.rule}": "name" for job in all_shared_jobs().values()}
    for name in ("config", "cpu", "gpu", "paper"):
        config = yaml.safe_load((ROOT / f"config/{name}.yaml").read_text())
        found |= {f"{name}.yaml study {study}": "name" for study in config["studies"]}
        if name != "paper":
            runs = Experiment.load(config, ROOT / "config/datasets.yaml").runs()
            found |= {f"{name}.yaml run {run.name}": "name" for run in runs}
    return found


def own_defaults():
    """What each method and judge is trained with on a user's corpus."""
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder) / "table.csv"
        table.write_text("text,label\nbad,negative\ngood,positive\n")
        config = {"corpora": {"mine": {"train": str(table)}}, "methods": method_names()}
        experiment = Experiment.load(completed(config, ROOT / "config"), ROOT / "config/datasets.yaml")
    found = flat(experiment.judges.model_dump(mode="json"), "own judges")
    for run in experiment.runs():
        found |= flat(experiment.settings(run).model_dump(mode="json"), f"own {run.method}")
    return found | {f"own variant {name}": "name" for name in experiment.variant_settings}


def describe():
    found = commands(typer.main.get_command(app)) | python() | targets() | own_defaults()
    found |= settings(Experiment, "configuration")
    for name in method_names():
        found |= settings(registration(name).settings, name)
    return found | {f"scores.csv {name}": place for place, name in enumerate(score_columns())}
