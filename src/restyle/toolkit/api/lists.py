"""`restyle.score` and `restyle.compare`, which take lists of strings where the commands take files."""

import logging
import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from restyle.errors import RestyleError
from restyle.metrics.scorer import Scores, metrics_in_order
from restyle.toolkit.api.arguments import NoTextsError, strings
from restyle.toolkit.api.score import Lines, Options, make_ready

log = logging.getLogger(__name__)

Folder = str | PathLike[str]


def options_of(judges: Mapping[str, Folder | None], **flags: Any) -> Options:
    folders = {kind: Path(folder).expanduser() for kind, folder in judges.items() if folder}
    return Options(_say, folders, **flags)


def score_lists(
    outputs: Iterable[str],
    sources: Iterable[str],
    references: Iterable[Iterable[str]] | None,
    to: str | Iterable[str] | None,
    options: Options,
) -> Scores:
    ours, theirs = _lines("outputs", outputs), _lines("sources", sources)
    sets, wanted = _references(references), _styles(to)
    _check_lengths([ours, *sets, wanted], theirs)
    [(scorer, scored)] = make_ready([ours], theirs, sets, wanted, options)
    return scorer.scores(scored)


def compare_lists(
    outputs: Iterable[Iterable[str] | Folder],
    sources: Iterable[str] | None,
    references: Iterable[Iterable[str]] | None,
    to: str | Iterable[str] | None,
    options: Options,
    **flags: Any,
) -> list[dict[str, Any]]:
    # `restyle.score` needs neither, and they load pandas.
    from restyle.toolkit.api.compare import compare_systems
    from restyle.toolkit.api.comparison_table import records

    if isinstance(outputs, str | PathLike | Mapping) or not (given := list(outputs)):
        raise NoTextsError("outputs must be a list, with a list of texts or a run's folder for each system.")
    systems = [_system(f"outputs[{place}]", each) for place, each in enumerate(given)]
    inputs = None if sources is None else _lines("sources", sources)
    sets, wanted = _references(references), _styles(to)
    if inputs:
        _check_lengths([*systems, *sets, wanted], inputs)
    entries = compare_systems(systems, options, sources=inputs, references=sets, to=wanted, **flags)
    return records(entries, metrics_in_order())


def _system(name: str, given: Iterable[str] | Folder) -> Path | Lines:
    if not isinstance(given, str | PathLike):
        return _lines(name, given)
    # Unlike Path's own, these take any sentence, however long.
    if not os.path.isdir(folder := os.path.expanduser(given)):  # noqa: PTH111, PTH112
        raise NoTextsError(f"{name} must be a list of texts or a run's folder, but is '{folder[:200]}'.")
    return Path(folder)


def _references(references: Iterable[Iterable[str]] | None) -> list[Lines]:
    given = () if references is None else references
    return [_lines(f"references[{place}]", each) for place, each in enumerate(given)]


def _styles(to: str | Iterable[str] | None) -> str | Lines | None:
    return to if to is None or isinstance(to, str) else _lines("to", to)


def _check_lengths(arguments: Sequence[object], sources: Lines) -> None:
    for each in arguments:
        if isinstance(each, Lines) and len(each.lines) != len(sources.lines):
            raise RestyleError(
                f"{each.name} has {len(each.lines)} strings, but sources has {len(sources.lines)}. "
                "They must be aligned."
            )


def _lines(name: str, texts: Iterable[str]) -> Lines:
    return Lines(name, [" ".join(text.splitlines()) for text in strings(texts, name)])


def _say(message: str) -> None:
    if message.startswith("Warning: "):
        warnings.warn(message.removeprefix("Warning: "), stacklevel=2)
    else:
        log.info("%s", message)
