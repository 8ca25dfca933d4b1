"""What a configuration is laid over."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from restyle.config.base import merge
from restyle.config.study import among
from restyle.methods import registration

# A configuration that has all these keys is laid over nothing. The Snakefile has the same list.
WHOLE = {"name", "studies", "methods", "targets", "fractions"}


def completed(config: Mapping[str, Any], folder: Path) -> Mapping[str, Any]:
    """A configuration with `corpora` that is no whole experiment gets the rest from `folder`/own.yaml."""
    if config.keys() >= WHOLE or "corpora" not in config:
        return config
    own = yaml.safe_load((folder / "own.yaml").read_bytes())
    given = dict(config)
    # The user's settings come last, so that no override of ours undoes them.
    theirs = [{"when": {}, "set": given["training"]}] if "training" in given else []
    if isinstance(overrides := given.get("overrides", []), list):
        given["overrides"] = [*own["overrides"], *theirs, *overrides]
    if isinstance(corpora := given["corpora"], Mapping):
        own["targets"] = [name for name in corpora if not among(name, given.get("sources"))]
    return without_unusable_methods(merge(own, given), config)


def without_unusable_methods(config: Mapping[str, Any], given: Mapping[str, Any]) -> Mapping[str, Any]:
    """With `sources: []`, the default methods are those that need no source. `given` is the user's part."""
    if given.get("sources") != [] or "methods" in given:
        return config
    return {**config, "methods": [name for name in config["methods"] if not registration(name).uses_source]}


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
