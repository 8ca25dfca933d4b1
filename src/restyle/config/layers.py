"""What a configuration is laid over."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from restyle.config.base import merge
from restyle.config.study import among


def completed(config: Mapping[str, Any], folder: Path) -> Mapping[str, Any]:
    """A configuration with `corpora` that is no whole experiment gets the rest from `folder`/own.yaml."""
    if {"name", "studies"} <= config.keys() or "corpora" not in config:
        return config
    own = yaml.safe_load((folder / "own.yaml").read_bytes())
    given = dict(config)
    # The user's settings come last, so that no override of ours undoes them.
    theirs = [{"when": {}, "set": given["training"]}] if "training" in given else []
    if isinstance(overrides := given.get("overrides", []), list):
        given["overrides"] = [*own["overrides"], *theirs, *overrides]
    if isinstance(corpora := given["corpora"], Mapping):
        own["targets"] = [name for name in corpora if not among(name, given.get("sources"))]
    return merge(own, given)
