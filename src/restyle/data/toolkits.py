"""Outputs as other toolkits write them: beside their sources, escaped, or in pieces of words."""

import html
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from restyle.errors import RestyleError
from restyle.text.treebank import identity

Say = Callable[[str], None]

_ESCAPE = re.compile(r"&(?:apos|quot|amp|lt|gt|#\d{2,4}|#x[0-9a-fA-F]{2,4});")


@dataclass(frozen=True)
class Marker:
    step: str
    """How a signature names its removal."""
    description: str
    pattern: re.Pattern[str]
    remove: Callable[[str], str] | None
    """None if what the text was before is not certain."""


def _joined_at(mark: str) -> Callable[[str], str]:
    """For pieces of which the first of each word starts with `mark`."""
    return lambda line: line.replace(" ", "").replace(mark, " ").strip() if mark in line else line


MARKERS = (
    Marker(
        "bpe",
        "the sub-word markers of BPE",
        re.compile(r"\S@@(?= |$)"),
        lambda line: re.sub("@@( |$)", "", line),
    ),
    Marker(
        "sentencepiece", "the sub-word markers of SentencePiece", re.compile("^\u2581"), _joined_at("\u2581")
    ),
    Marker("bytes", "the sub-word markers of a byte-level BPE", re.compile(" \u0120\\w"), None),
    Marker("wordpiece", "the sub-word markers of WordPiece", re.compile(r"\w ##\w"), None),
    Marker(
        "unescape",
        "XML escapes, as a Moses tokeniser writes them",
        _ESCAPE,
        lambda line: _ESCAPE.sub(lambda found: html.unescape(found[0]), line),
    ),
    Marker(
        "symbols",
        "a model's own symbols",
        re.compile(r"</?s>|<(?:pad|eos|bos|sos)>|\[(?:cls|sep|pad)\]|<\|\w+\|>", re.IGNORECASE),
        None,
    ),
)


def has_columns(lines: Sequence[str]) -> bool:
    filled = [line.strip(" ") for line in lines if line.strip()]
    return 2 * sum("\t" in line.strip() for line in filled) > len(filled)


def beside_sources(lines: Sequence[str], sources: Sequence[str], name: object, say: Say) -> list[str]:
    """Of a file that has each source and one more column, that column. Other columns are refused."""
    if not has_columns(lines):
        return list(lines)
    rows = [line.rstrip().split("\t") for line in lines]
    widths = {len(row) for row in rows}
    for column in (0, 1) if max(widths) == 2 else ():
        cells = [[*row, ""][:2] for row in rows]
        if all(identity(row[column]) == identity(source) for row, source in zip(cells, sources, strict=True)):
            say(f"Note: {name} has two columns. Column {column + 1} is the sources, so the other is scored.")
            return [row[1 - column] for row in cells]
    raise columns_error(lines, name)


def columns_error(lines: Sequence[str], name: object) -> RestyleError:
    number, line = next((number, line) for number, line in enumerate(lines, 1) if "\t" in line.strip())
    columns = len(line.strip().split("\t"))
    return RestyleError(
        f"{name}, line {number}: {columns} columns, separated by tabs, as on most of its lines. "
        "It is not certain which one is meant. Keep only that, as with `cut -f 2`."
    )


def without_markers(
    lines: Sequence[str], sources: Sequence[str], name: object, say: Say
) -> tuple[list[str], list[str]]:
    """The lines without the markers that the sources lack, and the names of the steps that were taken."""
    lines, steps = list(lines), []
    for marker in MARKERS:
        ours, theirs = (_first(marker, each) for each in (lines, sources))
        if ours and not theirs and marker.remove:
            say(f"Note: {name} has {marker.description} ({ours}). It is scored without them.")
            lines = [marker.remove(line) for line in lines]
            steps.append(marker.step)
        elif ours and not theirs:
            say(f"Warning: {name} has {marker.description} ({ours}), which lower its scores. Remove them.")
        elif theirs and not ours:
            say(f"Warning: the sources have {marker.description} ({theirs}), and {name} has none.")
        elif ours and marker.step != "unescape":
            say(f"Warning: {name} and the sources have {marker.description} ({ours}), which are scored too.")
    return lines, steps


def _first(marker: Marker, lines: Sequence[str]) -> str:
    """Where the marker first stands, for a message. It is empty if it stands nowhere."""
    for number, line in enumerate(lines, 1):
        if found := marker.pattern.search(line):
            return f"'{found[0]}' on line {number}"
    return ""
