"""Finding, for each word of a model's output, the input token that it stands for."""

from collections.abc import Container, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

import regex

from restyle.data.tokens import ADDRESS, Token, ends_sentence, is_word
from restyle.data.vocabulary import SPECIALS, UNKNOWN
from restyle.natural.pieces import NUMBERS

# An output that has lost this many words at its end broke off. Fewer can be a rewording.
LOST_WORDS = 4

_FACT = regex.compile(rf"\d|{ADDRESS}|\p{{Extended_Pictographic}}")


class Word(NamedTuple):
    form: str
    origin: int | None = None
    """Its place in the input, unless the model brought it in."""


def is_name(tokens: Sequence[Token], place: int, known: Container[str]) -> bool:
    """A capital says so within a sentence. At its start, only if the model does not know the word."""
    text = tokens[place].form
    if not text[0].isupper() or text.isupper():
        return False
    first = not any(is_word(token.form) for token in tokens[:place])
    title_case = all(
        token.form[0].isupper() for token in tokens if token.form.isalpha() and len(token.form) > 3
    )
    return text.lower() not in known or not (first or title_case)


def _placed(given: Sequence[str], output: Sequence[str], known: Container[str]) -> list[Word]:
    """Without the placeholders for which the input has no unknown word or number left."""
    unknown = SPECIALS[UNKNOWN]
    before, after = ([word if word in known else unknown for word in each] for each in (given, output))
    origins = {
        start + step: origin + step
        for origin, start, size in SequenceMatcher(None, before, after, autojunk=False).get_matching_blocks()
        for step in range(size)
    }
    free = [place for place in range(len(given)) if place not in origins.values()]
    words = []
    for place, word in enumerate(after):
        if place not in origins and (moved := [each for each in free if before[each] == word]):
            free.remove(moved[0])
            origins[place] = moved[0]
        if place in origins:
            words.append(Word(given[origins[place]], origins[place]))
        elif word not in (*SPECIALS, *NUMBERS):
            words.append(Word(word))
    return words


def _with_end(words: list[Word], given: Sequence[str]) -> list[Word]:
    """An output that broke off gets the rest of the input."""
    kept = [place for place, word in enumerate(words) if word.origin is not None and is_word(word.form)]
    reached = max((words[place].origin or 0 for place in kept), default=-1) + 1
    new = [word for word in words[kept[-1] + 1 if kept else 0 :] if is_word(word.form)]
    rest = [place for place in range(reached, len(given)) if is_word(given[place])][len(new) :]
    if len(rest) < LOST_WORDS and (kept or new):
        return words
    while words and not is_word(words[-1].form):
        words = words[:-1]
    start = rest[0] if new else reached
    return words + [Word(given[place], place) for place in range(start, len(given))]


def _with_fact(words: list[Word], given: Sequence[str], place: int) -> list[Word]:
    """Put an input token back after the nearest one before it, in place of the word that stands for it."""
    origins = [word.origin for word in words]
    anchor = max((origin for origin in origins if origin is not None and origin < place), default=-1)
    start = origins.index(anchor) + 1 if anchor >= 0 else 0
    end = next((at for at in range(start, len(words)) if origins[at] is not None), len(words))
    following = origins[end] if end < len(words) else len(given)
    at = min(start + place - anchor - 1, end)
    replaces = following == anchor + 1 + end - start and at < end and not ends_sentence(words[at].form)
    return [*words[:at], Word(given[place], place), *words[at + replaces :]]


def align(tokens: Sequence[Token], given: Sequence[str], output: str, known: Container[str]) -> list[Word]:
    """`given` is what the model read. Names, numbers, addresses and emoji are no style, so they stay."""
    words = _with_end(_placed(given, output.split(), known), given)
    for place, token in enumerate(tokens):
        lost = place not in (word.origin for word in words)
        if lost and (_FACT.search(token.form) or is_name(tokens, place, known)):
            words = _with_fact(words, given, place)
    return words
