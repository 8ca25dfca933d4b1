"""What a configuration is laid over."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from restyle.experiment.study import Match, among
from restyle.methods import method_names, registration
from restyle.settings import merge

# A configuration that has all these keys is laid over nothing.
WHOLE = {"name", "studies", "methods", "targets", "fractions"}


def completed(config: Mapping[str, Any], folder: Path) -> Mapping[str, Any]:
    """Lay a configuration over `own.yaml` in `folder` if it has `corpora`, and otherwise over the starter."""
    if config.keys() >= WHOLE:
        return config
    name = "own.yaml" if "corpora" in config else "config.yaml"
    defaults = _for_installed_methods(yaml.safe_load((folder / name).read_bytes()))
    if config.get("sources") == []:
        defaults["methods"] = [each for each in defaults["methods"] if not registration(each).uses_source]
    if "corpora" not in config:
        return merge(defaults, config)
    given = dict(config)
    overrides, corpora = given.get("overrides", []), given["corpora"]
    # Keys of the wrong type are left for the check of the whole configuration.
    if isinstance(overrides, list):
        # The user's settings come last, so that no override of ours undoes them.
        theirs = [{"when": {}, "set": given["training"]}] if "training" in given else []
        given["overrides"] = [*defaults["overrides"], *theirs, *overrides]
    if isinstance(corpora, Mapping):
        defaults["targets"] = [each for each in corpora if not among(each, given.get("sources"))]
    return merge(defaults, given)


def _for_installed_methods(defaults: dict[str, Any]) -> dict[str, Any]:
    """Our defaults without what they say of a method that has been removed."""
    keys = {key for name in method_names() for key in registration(name).settings.model_fields}

    def known(settings: Mapping[str, Any]) -> dict[str, Any]:
        return {key: value for key, value in settings.items() if key in keys}

    overrides = []
    for override in defaults["overrides"]:
        when = dict(override["when"])
        if "method" in when:
            when["method"] = [name for name in Match(**when).wanted()["method"] if name in method_names()]
        if when.get("method") != []:
            overrides.append({"when": when, "set": known(override["set"])})
    return defaults | {
        "methods": [name for name in defaults["methods"] if name in method_names()],
        "training": known(defaults["training"]),
        "overrides": overrides,
        "variant_settings": {
            name: known(each) for name, each in defaults.get("variant_settings", {}).items()
        },
    }


def layer_warnings(given: Mapping[str, Any]) -> list[str]:
    if given.keys() >= WHOLE and not given.keys() & {"training", "overrides"}:
        return [
            f"This configuration has {', '.join(f'`{key}`' for key in sorted(WHOLE))}, so it is a whole "
            "experiment and takes no settings from the starter or from own.yaml. It has no `training`, so "
            "each run has its paper's sizes, and takes many hours on a CPU. For the quick settings, leave "
            "out one of those keys."
        ]
    if given.get("sources") == [] and "methods" not in given:
        return ["There is no source, so the default methods that need one are left out."]
    return []
