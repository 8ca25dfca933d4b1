"""What `model.explain` and `restyle transfer --json` say about one text."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from restyle.errors import RestyleError
from restyle.text.edits import Edit, edits_between
from restyle.text.proposals import Proposal


@dataclass(frozen=True)
class Explanation:
    """What `Model.explain` says about one text."""

    source: str
    output: str
    """What `Model.transfer` gives for it."""
    confidence: float
    """From 0 to 1, in the model's best rewrite. It is 0 if the model changed nothing."""
    edits: list[Edit]
    """Each has `start`, `end`, `old` and `new`: the output has `new` in place of `source[start:end]`."""
    alternatives: list[str]
    """Other rewrites, the best first. One that was too unsure to be the output leads them."""

    @classmethod
    def of(cls, source: str, proposals: Sequence[Proposal], min_confidence: float) -> Self:
        output = sure_output(source, proposals[0], min_confidence)
        others = [text for text, _ in proposals if text not in (source, output)]
        return cls(source, output, proposals[0].confidence, edits_between(source, output), others)


def sure_output(source: str, best: Proposal, min_confidence: float) -> str:
    return best.text if best.confidence >= min_confidence else source


def check_confidence(least: float) -> None:
    if not 0 <= least <= 1:
        raise RestyleError(f"The least confidence is {least}, but must be from 0 to 1.")
