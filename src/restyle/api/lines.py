"""Rewriting whole lines: markup and literals are set aside, and a method gets the rest piece by piece."""

from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

from restyle.methods.text import Proposal, TextMethod
from restyle.methods.writing import WritingMethod
from restyle.text.conventions import curled, with_habits
from restyle.text.detokenising import Habits, detokenised, facts
from restyle.text.edits import edits_between, with_edits
from restyle.text.literals import Masked
from restyle.text.markup import Passage, passages_of
from restyle.text.pieces import Piece, for_model, pieces_of
from restyle.text.tokens import tokens_of
from restyle.text.treebank import STRAIGHT_QUOTES, squeeze

MAX_ALTERNATIVES = 3

# A piece, with the habits of its line.
Asked = tuple[Piece, Habits]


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
class LineRewriter:
    method: TextMethod[Any]
    to: str
    force: bool = False

    def __call__(self, lines: Sequence[str], alternatives: bool = False) -> list[list[Proposal]]:
        """Each line's rewrite, and then any alternatives if they are asked for."""
        cuts = [[self._cut(passage) for passage in passages_of(line)] for line in lines]
        pieces = [(piece, cut.habits) for each in cuts for cut in each for piece in cut.pieces]
        requests = [self._request(piece) for piece, _ in pieces]
        distinct = list(dict.fromkeys(filter(None, requests)))
        needed = set(
            distinct if self.force else compress(distinct, self.method.needs_change(distinct, self.to))
        )
        asked = [each for each, request in zip(pieces, requests, strict=True) if request in needed]
        propose = self._as_written if isinstance(self.method, WritingMethod) else self._in_tokens
        answers = iter(propose(asked, alternatives))
        offers = iter([next(answers) if request in needed else [] for request in requests])
        return [
            _versions(line, each, [[next(offers) for _ in cut.pieces] for cut in each], alternatives)
            for line, each in zip(lines, cuts, strict=True)
        ]

    @property
    def _known(self) -> Container[str]:
        return self.method.vocabulary.index

    def _cut(self, passage: Passage) -> _Cut:
        masked = Masked.of(passage.plain, self._known)
        pieces = list(pieces_of(tokens_of(masked.text), self.method.longest))
        return _Cut(passage, masked, pieces, Habits.of(masked.text))

    def _request(self, piece: Piece) -> str:
        """In tokens. It is empty without a known word, when the model could only make something up."""
        given = [for_model(token, self._known) for token in piece.tokens]
        if not any(word in self._known and word.isalpha() for word in given):
            return ""
        return " ".join([*given, "."] if not piece.whole and "." in self._known else given)

    def _in_tokens(self, pieces: Sequence[Asked], alternatives: bool) -> list[list[Proposal]]:
        """For a method that knows only its corpus's tokens. What it loses of the facts is put back."""
        answers = self._once_each(
            self.method.propose, [self._request(piece) for piece, _ in pieces], alternatives
        )
        return [
            [Proposal(detokenised(output, piece, habits, self._known), sure) for output, sure in proposals]
            for (piece, habits), proposals in zip(pieces, answers, strict=True)
        ]

    def _as_written(self, pieces: Sequence[Asked], alternatives: bool) -> list[list[Proposal]]:
        """For a method that reads ordinary text. A rewrite that loses or invents a fact is passed over."""
        assert isinstance(self.method, WritingMethod)
        requests = [_plain(piece.text) for piece, _ in pieces]
        answers = self._once_each(self.method.propose_as_written, requests, alternatives)
        found = [_faithful(*each, proposals) for each, proposals in zip(pieces, answers, strict=True)]
        if alternatives or all(found):
            return found
        again = iter(
            self._as_written([each for each, some in zip(pieces, found, strict=True) if not some], True)
        )
        return [some or next(again) for some in found]

    def _once_each(
        self, propose: Callable[..., list[list[Proposal]]], requests: list[str], alternatives: bool
    ) -> list[list[Proposal]]:
        distinct = list(dict.fromkeys(requests))
        answers = dict(zip(distinct, propose(distinct, [self.to] * len(distinct), alternatives), strict=True))
        return [answers[request] for request in requests]


def _plain(text: str) -> str:
    return squeeze(text.translate(STRAIGHT_QUOTES))


def _faithful(piece: Piece, habits: Habits, proposals: list[Proposal]) -> list[Proposal]:
    written = [Proposal(_like_input(output, piece, habits), sure) for output, sure in proposals]
    wanted = facts(tokens_of(piece.text))
    return [each for each in written if facts(tokens_of(each.text)) == wanted]


def _like_input(output: str, piece: Piece, habits: Habits) -> str:
    """What the model has copied keeps the input's own spaces and quotes."""
    if not piece.whole or piece.continues:
        output = with_habits(output, piece.text)
    if habits.curly:
        output = curled(output)
    edits = edits_between(piece.text, output)
    return with_edits(piece.text, [edit for edit in edits if _plain(edit.old) != _plain(edit.new)])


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


class Batcher:
    """Collects lines, and has them answered once they reach a number of characters or when it is flushed."""

    def __init__(self, answer: Callable[[list[str]], None], characters: int) -> None:
        self._answer, self._characters = answer, characters
        self._lines: list[str] = []
        self._size = 0

    def add(self, line: str) -> None:
        self._lines.append(line)
        self._size += len(line) + 1
        if self._size >= self._characters:
            self.flush()

    def flush(self) -> None:
        lines, self._lines, self._size = self._lines, [], 0
        if lines:
            self._answer(lines)
