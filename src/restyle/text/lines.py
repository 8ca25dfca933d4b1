"""Rewriting whole lines: markup and literals are set aside, and a model gets the rest piece by piece."""

from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass

from restyle.text.literals import Masked
from restyle.text.markup import Passage, passages_of
from restyle.text.pieces import Piece, pieces_of
from restyle.text.proposals import Proposal
from restyle.text.speaking import Speaker, token_request
from restyle.text.spelling import Habits
from restyle.text.tokens import tokens_of

MAX_ALTERNATIVES = 3


@dataclass(frozen=True)
class _Cut:
    passage: Passage
    masked: Masked
    pieces: list[Piece]
    habits: Habits

    def join(self, written: Sequence[str]) -> str:
        text = self.masked.text
        restored = self.masked.restore("".join(written) + text[len(text.rstrip()) :])
        return self.passage.restore(self.passage.plain if restored is None else restored)


@dataclass(frozen=True)
class Rewriter:
    speaker: Speaker
    known: Container[str]
    longest: int
    """Tokens in the longest sentence that the model should read."""
    needs_change: Callable[[list[str]], list[bool]] = lambda sentences: [True] * len(sentences)
    """Which of some tokenised sentences to rewrite. The others stay as they are."""

    def __call__(self, lines: Sequence[str], alternatives: bool = False) -> list[list[Proposal]]:
        """Each line's rewrite, and then any alternatives if they are asked for."""
        cuts = [[self._cut(passage) for passage in passages_of(line)] for line in lines]
        pieces = [(piece, cut.habits) for each in cuts for cut in each for piece in cut.pieces]
        requests = [token_request(piece, self.known) for piece, _ in pieces]
        distinct = list(dict.fromkeys(filter(None, requests)))
        needed = dict(zip(distinct, self.needs_change(distinct), strict=True))
        asked = [each for each, request in zip(pieces, requests, strict=True) if needed.get(request)]
        answers = iter(self.speaker(asked, alternatives))
        offers = iter([next(answers) if needed.get(request) else [] for request in requests])
        return [
            _versions(line, each, [[next(offers) for _ in cut.pieces] for cut in each], alternatives)
            for line, each in zip(lines, cuts, strict=True)
        ]

    def _cut(self, passage: Passage) -> _Cut:
        masked = Masked.of(passage.plain, self.known)
        pieces = list(pieces_of(tokens_of(masked.text), self.longest))
        return _Cut(passage, masked, pieces, Habits.of(masked.text))


def _versions(
    line: str, cuts: list[_Cut], offers: list[list[list[Proposal]]], alternatives: bool
) -> list[Proposal]:
    """The nth version has each piece's nth rewrite, or its best. It is as sure as its least sure change."""
    versions: dict[str, float] = {}
    for rank in range(1 + MAX_ALTERNATIVES if alternatives else 1):
        text, confidences = "", []
        for cut, of_pieces in zip(cuts, offers, strict=True):
            written = []
            for piece, proposals in zip(cut.pieces, of_pieces, strict=True):
                new, confidence = proposals[rank if rank < len(proposals) else 0] if proposals else (None, 0)
                if new not in (None, piece.text):
                    confidences.append(confidence)
                written.append(piece.with_text(new or piece.text))
            text += cut.join(written)
        if text != line or not rank:
            versions.setdefault(text, 0 if text == line else min(confidences, default=0))
    return [Proposal(*each) for each in versions.items()]
