"""`restyle.train`: the same as the command, for lists of strings."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from restyle.api.texts import strings
from restyle.api.train.arguments import configuration, default_method
from restyle.api.train.one_model import train_one
from restyle.api.train.workspace import own_table
from restyle.errors import RestyleError

PAIRS = ["original", "rewritten"]


def train_lists(
    texts: Iterable[str],
    labels: Iterable[object] | None,
    rewrites: Iterable[str] | None,
    out: Path,
    *,
    method: str | None,
    source: str,
    seed: int,
    reading: Mapping[str, Any],
    settings: Mapping[str, Any],
    quick: bool,
    cores: int | None,
) -> str:
    if labels is not None and rewrites is None:
        name, columns, second = "labels", ["text", "label"], strings(labels, "labels", convert=True)
    elif rewrites is not None and labels is None:
        name, columns, second = "rewrites", PAIRS, strings(rewrites, "rewrites")
        reading = {**reading, "pairs": PAIRS}
    else:
        raise TypeError("train takes either `labels` or `rewrites`.")
    first = strings(texts, "texts")
    if len(first) != len(second):
        raise RestyleError(f"There are {len(first):,} texts, but {len(second):,} {name}.")
    rows = (dict(zip(columns, row, strict=True)) for row in zip(first, second, strict=True))
    method = method or default_method(paired=rewrites is not None)
    config = configuration([str(own_table(out))], method, source, seed, [], reading, settings, "`settings`")
    return train_one(config, out, cores, quick, table="".join(f"{json.dumps(row)}\n" for row in rows))
