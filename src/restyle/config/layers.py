"""What a configuration is laid over."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from restyle.config.base import merge
from restyle.config.study import among


def completed(config: Mapping[str, Any], folder: Path) -> Mapping[str, Any]:
    """A configuration with `corpora` that is no whole experiment gets the rest from the files in `folder`."""
    if {"name", "studies"} <= config.keys() or "corpora" not in config:
        return config
    cpu, own = (yaml.safe_load((folder / name).read_bytes()) for name in ("cpu.yaml", "own.yaml"))
    given = dict(config)
    # The user's settings come last, so that no override of ours undoes them.
    theirs = [{"when": {}, "set": given["training"]}] if "training" in given else []
    if isinstance(overrides := given.get("overrides", []), list):
        general = [each for each in cpu["overrides"] if each["when"].keys() <= {"method", "variant"}]
        given["overrides"] = [*general, *own["overrides"], *theirs, *overrides]
    if isinstance(corpora := given["corpora"], Mapping):
        own["targets"] = [name for name in corpora if not among(name, given.get("sources"))]
    return merge(merge({key: cpu[key] for key in ("judges", "training", "variant_settings")}, own), given)
