"""The JSON Schema of a configuration file, with which an editor completes and checks its keys."""

import json
import re
from collections import defaultdict
from typing import Any

import yaml
from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue, models_json_schema
from pydantic_core import core_schema

from restyle.experiment.experiment import Experiment
from restyle.methods import method_names, registration

HEADING = "# Written by `python -m restyle.experiment.manual` from the settings' declarations. Do not edit.\n"
MARKDOWN_LINK = re.compile(r"\[([^]]+)\]\([^)]+\)")


def meaning(model: type[BaseModel], name: str) -> str | None:
    """Find a field's description. A subclass that only changes a default takes its parent's."""
    fields = (each.model_fields.get(name) for each in model.__mro__ if issubclass(each, BaseModel))
    return next(
        (" ".join(field.description.split()) for field in fields if field and field.description), None
    )


class PartialSchema(GenerateJsonSchema):
    """Describes a file that may be laid over others. Those may give any key, and so decide its default."""

    def field_is_required(self, field: object, total: bool) -> bool:
        return False

    def field_title_should_be_set(self, schema: object) -> bool:
        return False

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def str_schema(self, schema: core_schema.StringSchema) -> JsonSchemaValue:
        # Validators disagree on Unicode in patterns, and Python's cannot compile `\p`.
        return {"type": "string"} if r"\p" in str(schema.get("pattern")) else super().str_schema(schema)

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        described = super().model_schema(schema)
        # A class's name and docstring are meant for developers.
        described = {key: value for key, value in described.items() if key not in ("title", "description")}
        for name, field in described["properties"].items():
            if text := meaning(schema["cls"], name):
                field["description"] = MARKDOWN_LINK.sub(r"\1", text)
        return described


def _any_method(methods: list[JsonSchemaValue]) -> JsonSchemaValue:
    """Join the methods' settings. Where methods give one key different forms, any of those is allowed."""
    forms: dict[str, list[JsonSchemaValue]] = defaultdict(list)
    for method in methods:
        for key, form in method["properties"].items():
            if form not in forms[key]:
                forms[key].append(form)
    properties = {key: each[0] if len(each) == 1 else {"anyOf": each} for key, each in forms.items()}
    return {"type": "object", "additionalProperties": False, "properties": properties}


def config_schema() -> dict[str, Any]:
    """Build the schema, in which the training settings are those of all installed methods."""
    models: list[type[BaseModel]] = [Experiment, *(registration(name).settings for name in method_names())]
    references, whole = models_json_schema(
        [(model, "validation") for model in models], schema_generator=PartialSchema
    )
    definitions = whole["$defs"]
    root, *methods = (definitions.pop(each["$ref"].rpartition("/")[2]) for each in references.values())
    definitions["Training"] = _any_method(methods)
    # `Experiment` declares these as plain mappings, since it checks them for each run by that run's method.
    keys = root["properties"]
    [variant] = keys["variant_settings"]["patternProperties"].values()
    for place in (keys["training"], variant, definitions["Override"]["properties"]["set"]):
        del place["type"], place["additionalProperties"]
        place["$ref"] = "#/$defs/Training"
    heading = {"$schema": PartialSchema.schema_dialect, "title": "A configuration of restyle"}
    return heading | root | {"$defs": definitions}


def schema_text() -> str:
    # Through JSON, so that no two parts are one object, which YAML would write as an alias.
    plain = json.loads(json.dumps(config_schema()))
    return HEADING + yaml.safe_dump(
        plain, sort_keys=False, allow_unicode=True, default_flow_style=None, width=120
    )
