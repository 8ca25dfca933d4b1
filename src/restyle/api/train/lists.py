"""`restyle.train` and `restyle.train_judge`: the same as the commands, for lists of strings."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from restyle.api.texts import strings
from restyle.api.train.arguments import configuration, default_method
from restyle.api.train.judge import judge_configuration, train_style_judge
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
        table = _table(texts, "labels", ["text", "label"], strings(labels, "labels", convert=True))
    elif rewrites is not None and labels is None:
        table = _table(texts, "rewrites", PAIRS, strings(rewrites, "rewrites"))
        reading = {**reading, "pairs": PAIRS}
    else:
        raise TypeError("train takes either `labels` or `rewrites`.")
    method = method or default_method(paired=rewrites is not None)
    config = configuration([str(own_table(out))], method, source, seed, [], reading, settings, "`settings`")
    return train_one(config, out, cores, quick, table)


def train_judge_on_lists(
    texts: Iterable[str],
    labels: Iterable[object],
    out: Path,
    *,
    encoder: str | None,
    reading: Mapping[str, Any],
    settings: Mapping[str, Any],
    cores: int | None,
) -> str:
    table = _table(texts, "labels", ["text", "label"], strings(labels, "labels", convert=True))
    config = judge_configuration([str(own_table(out))], [], reading, settings, "`settings`")
    return train_style_judge(config, out, encoder, cores, table)


def _table(texts: Iterable[str], name: str, columns: list[str], second: list[str]) -> str:
    """As JSON lines. `name` is that of the argument which gave the `second` column."""
    first = strings(texts, "texts")
    if len(first) != len(second):
        raise RestyleError(f"There are {len(first):,} texts, but {len(second):,} {name}.")
    rows = (dict(zip(columns, row, strict=True)) for row in zip(first, second, strict=True))
    return "".join(f"{json.dumps(row)}\n" for row in rows)
