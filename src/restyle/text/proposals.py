"""What a model offers for one sentence."""

from difflib import SequenceMatcher
from typing import NamedTuple


class Proposal(NamedTuple):
    text: str
    confidence: float
    """From 0 to 1. It orders one model's rewrites, and is not a calibrated probability."""


def proposal_for(sentence: str, output: str, style_chance: float = 1) -> Proposal:
    """A rewrite is the surer, the more of its sentence it keeps. One that changes nothing has 0."""
    return Proposal(output, 0 if output == sentence else style_chance * kept_share(sentence, output))


def kept_share(sentence: str, output: str) -> float:
    """The share of the words of both that they have in common, in order."""
    return SequenceMatcher(None, sentence.split(), output.split(), autojunk=False).ratio()
