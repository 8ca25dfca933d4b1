"""Sentences as a pretrained model knows them: ordinary spacing, a capital at the start and a final mark."""

from difflib import SequenceMatcher
from functools import cache
from itertools import count
from typing import Any

import regex

from restyle.text.pieces import NUMBERS
from restyle.text.symbols import SPECIALS, UNKNOWN
from restyle.text.tokens import in_tokens, is_tokenised
from restyle.text.treebank import squeeze

_FIRST_LETTER = regex.compile(r"^(\W*)(\p{Ll})")
_PRONOUN = regex.compile(r"\bi\b(?![.-]\w)")
_ENDED = regex.compile(r"[\p{Sentence_Terminal}\u2026][\s\p{Pe}\p{Pf}\"']*$")
_LOOSE_MARK = regex.compile(r" (?=(?:\.+|[,;:!?])(?:\s|$))")
# A corpus may write one word for every number. The model reads these numbers in its place, in turn.
_FIRST_NUMBER = 41


@cache
def _detokeniser() -> Any:
    # Importing NLTK takes a second.
    from nltk.tokenize.treebank import TreebankWordDetokenizer

    return TreebankWordDetokenizer()


def _stand_ins(tokens: list[str]) -> dict[int, str]:
    """A number that the sentence does not have for each place at which it has the word for a number."""
    free = (str(number) for number in count(_FIRST_NUMBER) if str(number) not in tokens)
    return {place: next(free) for place, token in enumerate(tokens) if token in NUMBERS}


def from_tokens(sentence: str) -> str:
    tokens = sentence.split()
    numbers = _stand_ins(tokens)
    joined = _detokeniser().detokenize([numbers.get(place, token) for place, token in enumerate(tokens)])
    return _LOOSE_MARK.sub("", joined)


def to_tokens(output: str, given: str) -> str:
    """The tokens of a rewrite of `from_tokens(given)`."""
    tokens, written = given.split(), f" {in_tokens(output)} "
    # Where our tokeniser would not give the input back, as for a stray quote, the input's own tokens stay.
    ours = in_tokens(from_tokens(given)).split()
    for kind, start, end, first, last in SequenceMatcher(None, ours, tokens, autojunk=False).get_opcodes():
        if kind == "replace":
            written = written.replace(
                f" {' '.join(ours[start:end])} ", f" {' '.join(tokens[first:last])} ", 1
            )
    words = {number: tokens[place] for place, number in _stand_ins(tokens).items()}
    return " ".join(words.get(token, token) for token in written.split())


def _is_shouted(text: str) -> bool:
    return text.isupper() and sum(map(str.isalpha, text)) > 2


def spaced(text: str) -> str:
    """As it is, unless it is in tokens."""
    return from_tokens(text) if is_tokenised(text := squeeze(text)) else text


def conventional(text: str) -> str:
    text = spaced(text)
    if _is_shouted(text):
        text = text.lower()
    text = _FIRST_LETTER.sub(lambda match: match[1] + match[2].upper(), _PRONOUN.sub("I", text))
    return text if _ENDED.search(text) else f"{text}."


def with_habits(output: str, given: str) -> str:
    """A rewrite of `conventional(given)`, with the capitals, final mark and spacing that `given` has."""
    if not _ENDED.search(given):
        output = output.removesuffix(".")
    if _is_shouted(given):
        output = output.upper()
    elif given == given.lower():
        output = output.lower()
    elif _FIRST_LETTER.match(given) and not regex.match(r"I\b", output):
        output = output[:1].lower() + output[1:]
    return to_tokens(output, given) if is_tokenised(given) else output


def curled(text: str) -> str:
    for straight, opening, closing in ("'\u2018\u2019", '"\u201c\u201d'):
        text = regex.sub(rf"(?<![^\s(\[]){straight}", opening, text).replace(straight, closing)
    return text


def with_stand_ins(tokens: str) -> str:
    """With ordinary spacing. A withheld word gets a stand-in, as an address in a user's text does."""
    numbers = count(1)
    words = (f"x{next(numbers)}" if word == SPECIALS[UNKNOWN] else word for word in tokens.split())
    return from_tokens(" ".join(words))


def as_writing(tokens: str) -> str:
    return conventional(with_stand_ins(tokens))
