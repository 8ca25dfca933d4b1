"""Writing aligned words as the input was written: its spacing, capitals and quotes."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from typing import Self

import regex

from restyle.text.aligning import Word, is_name
from restyle.text.tokens import CLITIC, UNSPACED, Token, ends_sentence, is_tokenised, is_word

_JOINS_LEFT = regex.compile(rf"{CLITIC}|''|\.+|[,;:%'\p{{Pe}}\p{{Pf}}\p{{Sentence_Terminal}}]")
_JOINS_RIGHT = regex.compile(r"``|[#\u00bf\u00a1\p{Sc}\p{Ps}\p{Pi}]")
_WIDE = regex.compile(rf"{UNSPACED}|[\u3001-\u3011\uff01-\uff20]")

# The halves of "can't", "won't" and "shan't" are no words alone.
_STEMS = {"ca": "can", "wo": "will", "sha": "shall"}
_AUXILIARIES = {
    *(*_STEMS, "ai", "do", "does", "did", "is", "are", "was", "were", "has", "have", "had"),
    *("could", "would", "should", "must", "might", "need"),
}
_HALVES = {("can", "not"), ("gon", "na"), ("wan", "na"), ("got", "ta")}


@dataclass(frozen=True)
class Habits:
    """Of one line."""

    tokenised: bool
    capitals: bool
    curly: bool

    @classmethod
    def of(cls, line: str) -> Self:
        return cls(is_tokenised(line), line != line.lower(), bool(regex.search("[\u2018-\u201d]", line)))


def _adjacent(first: Word, second: Word) -> bool:
    return first.origin is not None and second.origin == first.origin + 1


def _mended(words: Sequence[Word], tokens: Sequence[Token]) -> list[Word]:
    """A model can part a contraction, or make a new one."""
    mended = list(words)
    for place, (first, second) in enumerate(zip(words, [*words[1:], Word("")], strict=False)):
        if _adjacent(first, second):
            continue
        if second.form == "n't" and first.form not in _AUXILIARIES:
            if stem := next((stem for stem, whole in _STEMS.items() if whole == first.form), None):
                mended[place] = Word(stem)
            else:
                mended[place + 1] = Word("not")
        elif second.form != "n't" and first.form in _STEMS:
            following = tokens[first.origin + 1 :][:1] if first.origin is not None else []
            if first.origin is None or [token.form.lower() for token in following] == ["n't"]:
                mended[place] = Word(_STEMS[first.form])
    return mended


def _gap(first: Word, second: Word, tokens: Sequence[Token], habits: Habits) -> str:
    if _adjacent(first, second):
        return tokens[second.origin or 0].gap
    if habits.tokenised:
        return " "
    if second.origin is not None and not is_word(second.form) and is_word(first.form):
        return tokens[second.origin].gap if second.origin else " "
    dash = first.origin is not None and regex.fullmatch(r"--+|[\u2013\u2014/]", first.form)
    if dash and (following := tokens[(first.origin or 0) + 1 :]):
        return following[0].gap
    joined = _JOINS_LEFT.fullmatch(second.form) or _JOINS_RIGHT.fullmatch(first.form)
    unspaced = _WIDE.match(first.form) or _WIDE.match(second.form)
    return "" if joined or unspaced or (first.form, second.form) in _HALVES else " "


def _new(form: str, habits: Habits) -> str:
    if habits.tokenised:
        return form
    if form in ("``", "''"):
        return "\u201c\u201d"[form == "''"] if habits.curly else '"'
    form = form.replace("'", "\u2019") if habits.curly else form
    return "I" if form == "i" and habits.capitals else form


def spell(words: Sequence[Word], tokens: Sequence[Token], habits: Habits, known: Container[str]) -> str:
    """One piece, with the gap before it."""
    words = words if habits.tokenised else _mended(words, tokens)
    first = next(place for place, token in enumerate(tokens) if is_word(token.form))
    letters = [token.text for token in tokens if token.text.lower() != token.text.upper()]
    shouted = len("".join(letters)) > 2 and all(map(str.isupper, letters))
    capital = opens = tokens[first].text[0].isupper()
    written = [tokens[0].gap]
    for place, word in enumerate(words):
        text = _new(word.form, habits) if word.origin is None else tokens[word.origin].text
        if shouted and word.origin is None:
            text = text.upper()
        elif opens and is_word(text):
            text = text[0].upper() + text[1:] if text.islower() else text
        elif word.origin == first and text != "I" and text.istitle() and not is_name(tokens, first, known):
            text = text.lower()
        starts_new = ends_sentence(word.form) and word.origin is None and not word.form.startswith("..")
        opens = capital and (starts_new or (opens and not is_word(text)))
        written += [_gap(words[place - 1], word, tokens, habits) if place else "", text]
    return "".join(written)
