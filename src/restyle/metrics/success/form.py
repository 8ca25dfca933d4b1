"""One form for all text, so that a score cannot learn or reward casing and tokenisation.

The raters saw people's rewrites as ordinary writing and the systems' outputs in tokens.
"""

import re
import unicodedata

_APOSTROPHES = str.maketrans("\u2018\u2019", "''")
_DOUBLE_QUOTES = re.compile("``|''|[\"\u201c\u201d]")
# What the papers' corpora have in place of a number.
_NUMBER = re.compile(r"_ ?num ?_|\bnum_num\b")
_BRACKETS = {"-lrb-": "(", "-rrb-": ")"}
_PIECE = re.compile(r"\w+|[^\w\s]")

# From pieces with a space between each two, to ordinary spacing. They apply in this order.
_JOINS = [
    (re.compile(pattern), joined)
    for pattern, joined in (
        (r" n ' t\b", "n't"),
        (r" ' (s|t|m|d|re|ve|ll)\b", r"'\1"),
        # The Amazon corpus has lost its apostrophes.
        (r"\b(\w+n) t\b", r"\1't"),
        (r"\b(i|it|that|there|he|she|you|we|they) (s|m|d|re|ve|ll)\b", r"\1'\2"),
        (r"\b(can) (not)\b|\b(gon|wan) (na)\b|\b(got) (ta)\b|\b(gim|lem) (me)\b", r"\1\2\3\4\5\6\7\8"),
        (r"(?<=\d) ([.,:]) (?=\d)", r"\1"),
        (r" ?([-/]) ?", r"\1"),
        (r" ([,.!?;:%)'])", r"\1"),
        (r"([($]) ", r"\1"),
        (r"\bi\b", "I"),
    )
]


def plain_form(text: str) -> str:
    """As ordinary writing, with a capital at its start and a mark at its end. Without words, it is empty."""
    text = unicodedata.normalize("NFKC", text).casefold().translate(_APOSTROPHES)
    for escaped, bracket in _BRACKETS.items():
        text = text.replace(escaped, bracket)
    text = _NUMBER.sub("2", _DOUBLE_QUOTES.sub(" ", text))
    if not any(character.isalnum() for character in text):
        return ""
    text = " ".join(_PIECE.findall(text))
    for pattern, joined in _JOINS:
        text = pattern.sub(joined, text)
    if not text.endswith((".", "!", "?")):
        text += "."
    return text[0].upper() + text[1:]
