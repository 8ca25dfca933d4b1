"""Rewriting whole lines."""

from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass

from restyle.data.natural.aligning import align
from restyle.data.natural.pieces import Piece, for_model, pieces_of
from restyle.data.natural.spelling import Habits, spell
from restyle.data.tokens import ends_sentence, tokens_of


@dataclass(frozen=True)
class Rewriter:
    transfer: Callable[[list[str]], list[str]]
    """From tokenised sentences to tokenised sentences."""
    known: Container[str]
    longest: int
    """Tokens in the longest sentence that the model should read."""

    def __call__(self, lines: Sequence[str]) -> list[str]:
        cut = [list(pieces_of(tokens_of(line), self.longest)) for line in lines]
        asked = list(dict.fromkeys(filter(None, (self._request(piece) for each in cut for piece in each))))
        answers = dict(zip(asked, self.transfer(asked), strict=True))
        written = []
        for line, pieces in zip(lines, cut, strict=True):
            habits = Habits.of(line)
            parts = (self._write(piece, answers.get(self._request(piece)), habits) for piece in pieces)
            written.append("".join(parts) + line[len(line.rstrip()) :])
        return written

    def _given(self, piece: Piece) -> list[str]:
        return [for_model(token, self.known) for token in piece.tokens]

    def _request(self, piece: Piece) -> str:
        """Empty for a piece without a known word, of which the model could only make something up."""
        given = self._given(piece)
        if not any(word in self.known and word.isalpha() for word in given):
            return ""
        return " ".join(given + ["."] * (not piece.whole and "." in self.known))

    def _write(self, piece: Piece, output: str | None, habits: Habits) -> str:
        pause = piece.pause.gap + piece.pause.text if piece.pause else ""
        if output is None:
            return "".join(token.gap + token.text for token in piece.tokens) + pause
        words = align(piece.tokens, self._given(piece), output, self.known)
        # A model closes every sentence, and the input may go on, or have no stop.
        if not piece.whole or not any(ends_sentence(token.form) for token in piece.tokens):
            while words[-1].origin is None and (ends_sentence(words[-1].form) or words[-1].form == ","):
                words.pop()
        return spell(words, piece.tokens, habits, self.known) + pause
