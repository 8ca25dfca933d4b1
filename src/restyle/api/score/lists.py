"""Scoring lists of strings, as `restyle.score` does."""

import logging
import warnings
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path

from restyle.api.score.inputs import Lines
from restyle.api.score.request import Options, make_ready
from restyle.api.texts import strings
from restyle.errors import RestyleError
from restyle.metrics.scorer import Scores

log = logging.getLogger(__name__)


def score_lists(
    outputs: Iterable[str],
    sources: Iterable[str],
    references: Iterable[Iterable[str]] | None,
    to: str | Iterable[str] | None,
    judges: Mapping[str, str | PathLike[str] | None],
    **flags: bool,
) -> Scores:
    ours, theirs = _lines("outputs", outputs), _lines("sources", sources)
    given = () if references is None else references
    sets = [_lines(f"references[{place}]", each) for place, each in enumerate(given)]
    wanted = to if to is None or isinstance(to, str) else _lines("to", to)
    for each in (ours, *sets, *([wanted] if isinstance(wanted, Lines) else [])):
        if len(each.lines) != len(theirs.lines):
            raise RestyleError(
                f"{each.name} has {len(each.lines)} strings, but sources has {len(theirs.lines)}. "
                "They must be aligned."
            )
    folders = {kind: Path(folder).expanduser() for kind, folder in judges.items() if folder}
    [(scorer, scored)] = make_ready([ours], theirs, sets, wanted, Options(_say, folders, **flags))
    return scorer.scores(scored)


def _lines(name: str, texts: Iterable[str]) -> Lines:
    return Lines(name, [" ".join(text.splitlines()) for text in strings(texts, name)])


def _say(message: str) -> None:
    if message.startswith("Warning: "):
        warnings.warn(message.removeprefix("Warning: "), stacklevel=2)
    else:
        log.info("%s", message)
