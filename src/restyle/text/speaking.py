"""How a piece of a line is put to a model, and how its answers are read: in tokens, or as it is written."""

from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass

import regex

from restyle.text.aligning import align, facts
from restyle.text.conventions import with_habits
from restyle.text.edits import edits_between, with_edits
from restyle.text.pieces import Piece, for_model
from restyle.text.proposals import Proposal
from restyle.text.spelling import Habits, spell
from restyle.text.tokens import ends_sentence, tokens_of
from restyle.text.treebank import STRAIGHT_QUOTES, squeeze

# From sentences, and whether alternatives are wanted, to each one's rewrites with the best first.
Propose = Callable[[list[str], bool], list[list[Proposal]]]
# The same for pieces, with the habits of their lines. A piece may get no rewrite.
Speaker = Callable[[Sequence[tuple[Piece, Habits]], bool], list[list[Proposal]]]


def _given(piece: Piece, known: Container[str]) -> list[str]:
    return [for_model(token, known) for token in piece.tokens]


def token_request(piece: Piece, known: Container[str]) -> str:
    """Empty for a piece without a known word, of which the model could only make something up."""
    given = _given(piece, known)
    if not any(word in known and word.isalpha() for word in given):
        return ""
    return " ".join([*given, "."] if not piece.whole and "." in known else given)


def _once_each(propose: Propose, requests: list[str], alternatives: bool) -> list[list[Proposal]]:
    distinct = list(dict.fromkeys(requests))
    answers = dict(zip(distinct, propose(distinct, alternatives), strict=True))
    return [answers[request] for request in requests]


@dataclass(frozen=True)
class InTokens:
    """For a model that knows only its corpus's tokens. What it loses of the facts is put back."""

    propose: Propose
    known: Container[str]

    def __call__(self, pieces: Sequence[tuple[Piece, Habits]], alternatives: bool) -> list[list[Proposal]]:
        requests = [token_request(piece, self.known) for piece, _ in pieces]
        answers = _once_each(self.propose, requests, alternatives)
        return [
            [Proposal(self._write(piece, output, habits), confidence) for output, confidence in proposals]
            for (piece, habits), proposals in zip(pieces, answers, strict=True)
        ]

    def _write(self, piece: Piece, output: str, habits: Habits) -> str:
        words = align(piece.tokens, _given(piece, self.known), output, self.known)
        # A model closes every sentence, and the input may go on, or have no stop.
        if not piece.whole or not any(ends_sentence(token.form) for token in piece.tokens):
            while words[-1].origin is None and (ends_sentence(words[-1].form) or words[-1].form == ","):
                words.pop()
        return spell(words, piece.tokens, habits, self.known).removeprefix(piece.tokens[0].gap)


def _plain(text: str) -> str:
    return squeeze(text.translate(STRAIGHT_QUOTES))


def _curled(text: str) -> str:
    for straight, opening, closing in ("'\u2018\u2019", '"\u201c\u201d'):
        text = regex.sub(rf"(?<![^\s(\[]){straight}", opening, text).replace(straight, closing)
    return text


@dataclass(frozen=True)
class AsWritten:
    """For a model that reads ordinary text. A rewrite that loses or invents a fact is passed over."""

    propose: Propose

    def __call__(self, pieces: Sequence[tuple[Piece, Habits]], alternatives: bool) -> list[list[Proposal]]:
        answers = _once_each(self.propose, [_plain(piece.text) for piece, _ in pieces], alternatives)
        found = [self._faithful(*each, proposals) for each, proposals in zip(pieces, answers, strict=True)]
        if alternatives or all(found):
            return found
        again = iter(self([each for each, some in zip(pieces, found, strict=True) if not some], True))
        return [some or next(again) for some in found]

    def _faithful(self, piece: Piece, habits: Habits, proposals: list[Proposal]) -> list[Proposal]:
        written = [Proposal(self._write(piece, output, habits), sure) for output, sure in proposals]
        wanted = facts(tokens_of(piece.text))
        return [each for each in written if facts(tokens_of(each.text)) == wanted]

    def _write(self, piece: Piece, output: str, habits: Habits) -> str:
        """What the model has copied keeps the input's own spaces and quotes."""
        if not piece.whole or piece.continues:
            output = with_habits(output, piece.text)
        if habits.curly:
            output = _curled(output)
        edits = edits_between(piece.text, output)
        return with_edits(piece.text, [edit for edit in edits if _plain(edit.old) != _plain(edit.new)])
