"""Ordinary writing as tokens that know their place in the line, and as sentences.

English gets the Penn Treebank's tokens, like the papers' corpora. NLTK's tokeniser cannot say where a token
stood, and knows neither other languages' punctuation nor the scripts that have no spaces.
"""

import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex

UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\u30fc]"
APOSTROPHE = r"['\u2019]"
CLITIC = rf"(?:n{APOSTROPHE}t|{APOSTROPHE}(?:s|m|d|re|ve|ll))\b"
ADDRESS = r"(?:https?://|www\.)\S*[\w/]|[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+"
_LETTER = rf"(?:(?!{UNSPACED}|n{APOSTROPHE}t\b)\w)"
_TOKEN = regex.compile(
    rf"""{ADDRESS} | <unk> | {CLITIC} | \bcan(?=not\b) | \b(?:gon|wan)(?=na\b) | \bgot(?=ta\b)
    | \b(?:mrs?|ms|dr|st|vs|etc)\. | \b(?:\p{{Latin}}\.){{2,}}
    | {_LETTER}+ (?: (?: [-/] | (?<=\d)[.,:](?=\d) | (?!{CLITIC}){APOSTROPHE} ) {_LETTER}+ )*
    | \.{{2,}} | -{{2,}} | `` | '' | (?![\s\x1c-\x1f])\X""",
    regex.VERBOSE | regex.IGNORECASE,
)

_ATTACHED = regex.compile(
    rf"\w[.!?]\s*$|\w[,;!?]\s|\w{CLITIC}|\w\.\s+\p{{Lu}}|\w[\u3002\uff01\uff0c\uff1f]|[\u2018-\u201d]|\""
)
_DETACHED = regex.compile(rf"\s(?:[.,!?]+(?!\S)|{CLITIC})")
_END = regex.compile(r"[\p{Sentence_Terminal}\u2026]+")
_CLOSING = regex.compile(r"[\p{Pe}\p{Pf}]|''")


class Token(NamedTuple):
    gap: str
    """The white space before it."""
    text: str
    """As it was written."""
    form: str
    """As the corpora write it, but in its own case."""


def looks_raw(line: str) -> bool:
    """Punctuation or a clitic is attached to a word."""
    return bool(_ATTACHED.search(line))


def is_tokenised(line: str) -> bool:
    return bool(_DETACHED.search(line)) and not looks_raw(line)


def tokens_of(line: str) -> list[Token]:
    """Their gaps and texts make up the line, but for white space at its end."""
    tokens: list[Token] = []
    end, quoting = 0, False
    for match in regex.finditer(r"[^\s\x1c-\x1f]+", line) if is_tokenised(line) else _TOKEN.finditer(line):
        text = match[0]
        form = (
            unicodedata.normalize("NFC", "".join(text.split())).replace("\u2019", "'").replace("\u2018", "'")
        )
        if text in '"\u201c\u201d\u201e':
            form, quoting = "''" if quoting else "``", not quoting
        tokens.append(Token(line[end : match.start()], text, "..." if form == "\u2026" else form))
        end = match.end()
    return tokens


def in_tokens(line: str) -> str:
    """Tokenised text passes unchanged, but for its spacing."""
    return " ".join(token.form for token in tokens_of(line))


def is_word(token: str) -> bool:
    return any(map(str.isalnum, token))


def ends_sentence(token: str) -> bool:
    return bool(_END.fullmatch(token))


def sentences_in(tokens: Sequence[Token]) -> Iterator[list[Token]]:
    """Each with the marks and quotes that close it. An ellipsis ends none unless a capital follows."""
    sentence: list[Token] = []
    ended = False
    for token in tokens:
        closes = ends_sentence(token.form) or _CLOSING.fullmatch(token.form)
        if ended and not closes:
            goes_on = sentence[-1].form.startswith("..") and not token.form[0].isupper()
            # A stop within "menu.pdf" is none.
            if not goes_on and (token.gap or sentence[-1].form != "." or token.form[0].isupper()):
                yield sentence
                sentence = []
        ended = ends_sentence(token.form) or (ended and bool(closes))
        sentence.append(token)
    if sentence:
        yield sentence
