"""From the files that a user gives `restyle score` to the sentences that are scored."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from restyle.data.rewrites import plain_rewrites
from restyle.data.toolkits import Say, columns_error, has_columns
from restyle.errors import RestyleError
from restyle.storage.decoding import read_user_lines
from restyle.storage.files import last_filled
from restyle.text.tokens import in_tokens, looks_raw
from restyle.text.treebank import COMPLETED, tokenise_reference

# Two files differ in case if the shares of their lines with a capital are further apart than this.
CASE_GAP = 0.75
# References are worth completing if more than this share of them lack their source's final mark.
OFTEN = 0.1


class Lines(NamedTuple):
    name: str
    """Of their file or argument, for messages."""
    lines: list[str]


@dataclass(frozen=True)
class Texts:
    outputs: list[str]
    sources: list[str]
    references: list[list[str]]
    tokens: str
    """How they were tokenised, for the signature."""
    prepared: dict[str, str]
    """What else was done to each of the three."""


def read_file(path: Path, encoding: str) -> Lines:
    return Lines(str(path), read_user_lines(path, encoding, "--encoding"))


def aligned(files: Sequence[Lines]) -> list[Lines]:
    """Equally many lines of each file. An empty one keeps its place, unless no file has text after it."""
    longest = max(files, key=lambda file: last_filled(file.lines))
    shortest = min(files, key=lambda file: len(file.lines))
    count = last_filled(longest.lines)
    if len(shortest.lines) < count:
        raise RestyleError(
            f"{shortest.name} has {len(shortest.lines)} lines, but {longest.name} has {len(longest.lines)}. "
            "They must be aligned."
        )
    if not count:
        raise RestyleError(f"{files[0].name} is empty, so there is nothing to score.")
    return [Lines(name, lines[:count]) for name, lines in files]


def texts_to_score(
    outputs: Lines,
    sources: Lines,
    references: Sequence[Lines],
    *,
    tokenised: bool,
    complete_references: bool,
    say: Say,
) -> Texts:
    """Every line of every file goes through one tokeniser, which leaves a tokenised line as it is."""
    given = sources.lines
    if has_columns(given):
        raise columns_error(given, sources.name)
    roles = {"outputs": [outputs], "sources": [sources], "references": list(references)}
    texts: dict[str, list[list[str]]] = {role: [] for role in roles}
    steps: dict[str, list[str]] = {role: [] for role in roles}
    changed: dict[str, None] = {}
    changed_roles: dict[str, None] = {}
    for role, files in roles.items():
        for name, lines in files:
            if role == "references":
                _say_what_is_blank(lines, name, say)
            if role != "sources":
                lines, taken = plain_rewrites(lines, given, name, say, may_be_blank=role == "references")
                steps[role] += taken
            if role == "references" and complete_references:
                lines = [tokenise_reference(*pair) for pair in zip(lines, given, strict=True)]
                steps[role].append(COMPLETED)
            elif not tokenised:
                if role == "references":
                    _suggest_completing(lines, given, name, say)
                before, lines = lines, [in_tokens(line) for line in lines]
                if any(old.split() != new.split() for old, new in zip(before, lines, strict=True)):
                    changed[name] = changed_roles[role] = None
            texts[role].append(lines)
    if changed:
        say(f"Note: these files were not wholly tokenised, and now are: {', '.join(changed)}")
    return Texts(
        outputs=texts["outputs"][0],
        sources=texts["sources"][0],
        references=texts["references"],
        tokens=f"treebank({','.join(changed_roles)})" if changed else "none",
        prepared={role: ",".join(dict.fromkeys(taken)) for role, taken in steps.items() if taken},
    )


def _say_what_is_blank(references: Sequence[str], name: str, say: Say) -> None:
    blank = [number for number, line in enumerate(references, 1) if not line.strip()]
    if len(blank) == len(references):
        raise RestyleError(f"{name} holds no reference: all its lines are blank.")
    if blank:
        say(
            f"Note: {len(blank):,} lines of {name} are blank, the first being line {blank[0]}. "
            "Those sentences are scored against their other references. One that has none is left out."
        )


def _suggest_completing(references: Sequence[str], sources: Sequence[str], name: str, say: Say) -> None:
    ends = [
        (line.strip()[-1:], source.strip()[-1:]) for line, source in zip(references, sources, strict=True)
    ]
    lacking = sum(ours.isalnum() and theirs in (".", "!", "?") for ours, theirs in ends)
    if lacking > OFTEN * len(ends) and any(map(looks_raw, references)):
        say(
            f"Note: {lacking:,} lines of {name} lack their source's final punctuation. The tables for "
            "Yelp and Amazon add it, as the DAST paper did, which raises hBLEU. "
            "So does --complete-references."
        )


def differ_in_case(texts: Texts) -> bool:
    def capitals(lines: list[str]) -> float:
        return sum(line != line.lower() for line in lines) / len(lines)

    others = (texts.sources, *texts.references)
    return any(abs(capitals(texts.outputs) - capitals(lines)) > CASE_GAP for lines in others)
