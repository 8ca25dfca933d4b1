"""From what a user hands in to systems that are ready to be scored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from restyle.api.score.inputs import Lines, Texts, aligned, differ_in_case, read_file, texts_to_score
from restyle.api.score.judges import open_user_judges
from restyle.data.toolkits import Say
from restyle.errors import RestyleError
from restyle.metrics.declaration import Scored
from restyle.metrics.scorer import Scorer


@dataclass(frozen=True)
class Options:
    say: Say
    """It gets the notes and warnings."""
    judges: Mapping[str, Path | None] = field(default_factory=dict)
    """Their folders by kind."""
    success: bool = False
    lowercase: bool = False
    tokenised: bool = False
    complete_references: bool = False


class Ready(NamedTuple):
    scorer: Scorer
    scored: Scored


def wanted_styles(to: str | None, to_file: Path | None, encoding: str) -> str | Lines | None:
    if to is not None and to_file:
        raise RestyleError("--judge goes with either --to or --to-file, and not with both.")
    return read_file(to_file, encoding) if to_file else to


def tokenised_texts(outputs: Lines, sources: Lines, references: Sequence[Lines], options: Options) -> Texts:
    texts = texts_to_score(
        outputs,
        sources,
        references,
        tokenised=options.tokenised,
        complete_references=options.complete_references,
        say=options.say,
    )
    if not options.lowercase and differ_in_case(texts):
        options.say("Warning: only some files have capitals, and BLEU is cased. See --lowercase.")
    return texts


def make_ready(
    systems: Sequence[Lines],
    sources: Lines,
    references: Sequence[Lines],
    to: str | Lines | None,
    options: Options,
) -> list[Ready]:
    """Each system's outputs, with the same sources, references and judges."""
    files = aligned([*systems, sources, *references, *([to] if isinstance(to, Lines) else [])])
    if isinstance(to, Lines):
        to = files.pop()
    sources, *references = files[len(systems) :]
    texts = [tokenised_texts(outputs, sources, references, options) for outputs in files[: len(systems)]]
    judges, styles = open_user_judges(options.judges, to, texts[0].sources, options.success, options.say)
    ready = []
    for each in texts:
        scorer = Scorer(judges, options.lowercase, each.tokens, each.prepared)
        ready.append(Ready(scorer, scorer.read(each.outputs, each.sources, each.references, styles)))
    return ready
