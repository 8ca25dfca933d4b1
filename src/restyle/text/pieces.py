"""Cutting a line into pieces that are no longer than the sentences that a model has learnt from."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass

import regex

from restyle.text.tokens import CLITIC, Token, is_word, sentences_in

# How Yelp and Amazon write every number.
NUMBERS = ("_num_", "num_num")

_PAUSE = regex.compile(r"[,;:\u2013\u2014\u3001\uff0c\uff1b\u060c]|-+|\.{2,}")
_CONJUNCTIONS = {"and", "but", "or", "so", "because", "although", "though", "while", "when", "which", "that"}
# A shorter piece gives a model too little to go on.
_MIN_TOKENS = 3


@dataclass(frozen=True)
class Piece:
    tokens: list[Token]
    sentence: list[Token]
    """All the tokens of the sentence that it is a part of."""
    whole: bool = True
    """It ends where a sentence does."""
    pause: Token | None = None
    """The comma or the like at which it was cut. The model does not see it."""
    continues: bool = False
    """It starts inside a sentence."""

    @property
    def text(self) -> str:
        """Without the gap before it and the pause after it."""
        return "".join(token.gap + token.text for token in self.tokens).removeprefix(self.tokens[0].gap)

    def with_text(self, text: str) -> str:
        """What it makes up of its line, given its text or a rewrite."""
        return self.tokens[0].gap + text + (self.pause.gap + self.pause.text if self.pause else "")


def for_model(token: Token, known: Container[str]) -> str:
    """The word that the model reads."""
    if token.form in known:
        return token.form
    if (lower := token.form.lower()) not in known and regex.fullmatch(r"\d[\d.,:]*", lower):
        return next((number for number in NUMBERS if number in known), lower)
    return lower


def _cut(tokens: Sequence[Token], limit: int) -> int:
    """Where to end the first piece: at a pause, else before a conjunction, and near an even share."""
    even = len(tokens) / -(-len(tokens) // (limit - 1))

    def rank(place: int) -> tuple[bool, ...] | tuple[bool, bool, bool, float]:
        before, after = tokens[place - 1].form, tokens[place].form.lower()
        starts_word = is_word(after) and not regex.fullmatch(CLITIC, after)
        return starts_word, bool(_PAUSE.fullmatch(before)), after in _CONJUNCTIONS, -abs(place - even)

    # One place is kept free for the full stop that closes the piece.
    return max(range(_MIN_TOKENS, min(limit - 1, len(tokens) - _MIN_TOKENS) + 1), key=rank)


def pieces_of(tokens: Sequence[Token], limit: int) -> Iterator[Piece]:
    limit = max(limit, 2 * _MIN_TOKENS)
    for sentence in sentences_in(tokens):
        rest, continues = sentence, False
        while len(rest) > limit:
            place = _cut(rest, limit)
            first, rest = rest[:place], rest[place:]
            pause = first.pop() if _PAUSE.fullmatch(first[-1].form) else None
            yield Piece(first, sentence, False, pause, continues)
            continues = True
        yield Piece(rest, sentence, continues=continues)
