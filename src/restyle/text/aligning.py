"""Finding, for each word of a model's output, the input token that it stands for."""

from collections.abc import Container, Sequence
from difflib import SequenceMatcher
from itertools import groupby
from typing import NamedTuple

import regex

from restyle.text.pieces import NUMBERS
from restyle.text.symbols import SPECIALS, UNKNOWN
from restyle.text.tokens import ADDRESS, Token, is_word

# An output that has lost this many words in one place has skipped them. Fewer can be a rewording.
LOST_WORDS = 4

_NUMBER = regex.compile(r"\d[\d.,:]*")
_FACT = regex.compile(
    rf"\d | {ADDRESS} | \w[&+] | \p{{Extended_Pictographic}}"
    rf"| ^(?:``|''|[\p{{Ps}}\p{{Pe}}\p{{Pi}}\p{{Pf}}])$",
    regex.VERBOSE,
)
_UNIT = regex.compile(r"[-+%\p{Sc}\u00b0\u2212]")


class Word(NamedTuple):
    form: str
    origin: int | None = None
    """Its place in the input, unless the model brought it in."""


def is_name(tokens: Sequence[Token], place: int, known: Container[str]) -> bool:
    """Any unknown word with a capital, and a known one that has it within a sentence that is no title."""
    text = tokens[place].form
    if text.lower() not in known or text == text.lower():
        return text != text.lower()
    long_words = [token.form for token in tokens if token.form.isalpha() and len(token.form) > 3]
    title = len(long_words) > 2 and all(word[0].isupper() for word in long_words)
    return not text.isupper() and not title and any(is_word(token.form) for token in tokens[:place])


def facts(tokens: Sequence[Token]) -> list[str]:
    """The numbers with their units, addresses, brackets and emoji, in their order and in lower case."""
    units = {place for places in _amounts(tokens).values() for place in places}
    return [
        token.form.lower() for place, token in enumerate(tokens) if place in units or _FACT.search(token.form)
    ]


def _amounts(tokens: Sequence[Token]) -> dict[int, list[int]]:
    """The place of each number, with those of its signs and units too."""
    numbers = [place for place, token in enumerate(tokens) if _NUMBER.fullmatch(token.form)]
    free = {place for place, token in enumerate(tokens) if _UNIT.fullmatch(token.form)}
    amounts = {}
    for place in numbers:
        touching = {each for each in free & {place - 1, place + 1} if not tokens[max(each, place)].gap}
        amounts[place], free = sorted({place, *touching}), free - touching
    return amounts


def _placed(given: Sequence[str], output: Sequence[str], known: Container[str]) -> list[Word]:
    """Without the placeholders, numbers and brackets for which the input has none left."""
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
        elif word not in (*SPECIALS, *NUMBERS) and not _FACT.search(word):
            words.append(Word(word))
    return words


def _new_after(words: Sequence[Word], anchor: int) -> tuple[int, int]:
    """Where the model's own words start and end that follow the input's token at `anchor`."""
    origins = [word.origin for word in words]
    start = origins.index(anchor) + 1 if anchor >= 0 else 0
    return start, next((at for at in range(start, len(words)) if origins[at] is not None), len(words))


def _with_skipped(words: list[Word], given: Sequence[str]) -> list[Word]:
    """Where the output breaks off or jumps ahead, the input stays."""
    if not any(is_word(word.form) for word in words):
        return [Word(word, place) for place, word in enumerate(given)]
    origins = {word.origin for word in words}
    for kept, group in groupby(range(len(given)), origins.__contains__):
        places = list(group)
        start, end = (0, 0) if kept else _new_after(words, places[0] - 1)
        new = [word for word in words[start:end] if is_word(word.form)]
        lost = [place for place in places if is_word(given[place])][len(new) :]
        if not kept and len(lost) >= LOST_WORDS:
            rest = [Word(given[place], place) for place in places if place >= lost[0] or not new]
            words = words[:start] + new + rest + words[end:]
    return words


def _with_fact(words: list[Word], given: Sequence[str], place: int) -> list[Word]:
    """Put an input token back after the nearest one before it, in place of the word that stands for it."""
    anchor = max(
        (word.origin for word in words if word.origin is not None and word.origin < place), default=-1
    )
    start, end = _new_after(words, anchor)
    following = words[end].origin if end < len(words) else len(given)
    at = min(start + place - anchor - 1, end)
    replaces = following == anchor + 1 + end - start and at < end
    replaces = replaces and is_word(words[at].form) == is_word(given[place])
    return [*words[:at], Word(given[place], place), *words[at + replaces :]]


def align(tokens: Sequence[Token], given: Sequence[str], output: str, known: Container[str]) -> list[Word]:
    """`given` is what the model read. Names, numbers, addresses, brackets and emoji are no style."""
    words = _with_skipped(_placed(given, output.split(), known), given)
    for place, token in enumerate(tokens):
        lost = place not in (word.origin for word in words)
        if lost and (_FACT.search(token.form) or is_name(tokens, place, known)):
            words = _with_fact(words, given, place)
    # A model cannot tell numbers apart, so they come back in their order, each with its own signs.
    amounts = _amounts(tokens)
    in_order, parts = iter(amounts.values()), {place for each in amounts.values() for place in each}
    aligned = []
    for word in words:
        if word.origin in amounts:
            aligned += [Word(given[place], place) for place in next(in_order)]
        elif word.origin not in parts:
            aligned.append(word)
    return aligned
