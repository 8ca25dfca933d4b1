"""Splitting ordinary writing into tokens that keep their spacing, into sentences, and into short pieces.

English gets the Penn Treebank's tokens, like the papers' corpora. NLTK's tokeniser cannot say where a token
stood, and knows neither other languages' punctuation nor the scripts that have no spaces.
"""

import unicodedata
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import regex

from restyle.data.tokens import is_word

UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\u30fc]"

APOSTROPHE = r"['\u2019]"

CLITIC = rf"(?:n{APOSTROPHE}t|{APOSTROPHE}(?:s|m|d|re|ve|ll))\b"

ADDRESS = r"""(?:https?://|www\.)\S*[\w/] | (?:\w[\w.+-]{0,63})?@\w[\w-]*(?:\.\w[\w-]*)* | \#\w+
    | (?:\w[\w-]{0,63}\.){1,4} (?:com|org|net|edu|gov|io|co\.uk|pdf|jpe?g|png|txt|html|docx?)\b
    (?:/\S*[\w/])?"""

_LETTER = rf"(?:(?!{UNSPACED}|n{APOSTROPHE}t\b)\w)"

_TOKEN = regex.compile(
    rf"""{ADDRESS} | <unk> | {CLITIC} | \bcan(?=not\b) | \b(?:gon|wan)(?=na\b) | \bgot(?=ta\b)
    | \b(?:mrs?|ms|dr|st|vs|etc)\. | \b(?:\p{{Latin}}\.){{2,}}
    | {_LETTER}+ (?: (?: [-/&] | (?<=\d)[.,:](?=\d) | (?!{CLITIC}){APOSTROPHE} ) {_LETTER}+ )*
      (?:(?<=\bc)\+\+)?
    | \.{{2,}} | -{{2,}} | `` | '' | (?![\s\x1c-\x1f])\X""",
    regex.VERBOSE | regex.IGNORECASE,
)

_ATTACHED = regex.compile(
    rf"\w[.!?]\s*$|\w[,;!?]\s|\w{CLITIC}|\w\.\s+\p{{Lu}}|\w[\u3002\uff01\uff0c\uff1f]|[\u2018-\u201d]|\""
    r"|\p{L},\p{L}|[(\[]\w|\w[)\]]|\p{L}:\W"
)

_DETACHED = regex.compile(rf"\s(?:(?:[.,]|[!?]+)(?!\S)|{CLITIC})")
_END = regex.compile(r"[\p{Sentence_Terminal}\u2026]+")
_CLOSING = regex.compile(r"[\p{Pe}\p{Pf}]|''")

# Where something starts and ends in a text.
Span = tuple[int, int]

# How Yelp and Amazon write every number.
NUMBERS = ("_num_", "num_num")

# With so many digits, a number may be a card's, a telephone's or a postcode.
LONG_NUMBER = 5

# Digits, and what people put between the groups of one number. The spaces of tokenised text change nothing.
_GROUPED_NUMBER = regex.compile(
    r"""(?: \(?\+ | \((?=\d+\)) )?
    \d++ (?: (?: [!-/:-~]++ | \p{Latin}*+ [\s\p{Dash}\p{Cf}()./+\u00b7\u2022]*+ \p{Latin}*+ ) \d++ )*+
    (?: (?<=\(\d+) \) )?""",
    regex.VERBOSE,
)

_PAUSE = regex.compile(r"[,;:\u2013\u2014\u3001\uff0c\uff1b\u060c]|-+|\.{2,}")
_CONJUNCTIONS = {"and", "but", "or", "so", "because", "although", "though", "while", "when", "which", "that"}

# A shorter piece gives a model too little to go on.
_MIN_TOKENS = 3

# So many tokens on each side of a piece are enough to tell its language.
_CONTEXT = 100

CACHED_WORDS = 20_000


class Token(NamedTuple):
    gap: str
    """The white space before the token."""
    text: str
    """The token as it was written."""
    form: str
    """The token as the corpora write it, but in its own case."""


def looks_raw(line: str) -> bool:
    """Tell whether punctuation or a clitic is attached to a word, as in text that is not tokenised."""
    return bool(_ATTACHED.search(line))


def is_tokenised(line: str) -> bool:
    return bool(_DETACHED.search(line)) and not looks_raw(line)


def tokens_of(line: str) -> list[Token]:
    """Tokenise a line. The tokens' gaps and texts make up the line, but for white space at its end."""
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


def with_spans(tokens: Iterable[Token]) -> Iterator[tuple[Span, Token]]:
    """Yield each of a line's tokens with its span in the line."""
    end = 0
    for token in tokens:
        end += len(token.gap) + len(token.text)
        yield (end - len(token.text), end), token


def in_tokens(line: str) -> str:
    """Return the line's tokens with spaces between them. Tokenised text changes only in its spacing."""
    if line.isascii() and line.isprintable() and '"' not in line:
        # No token of such a line changes its form, or depends on another word.
        return " ".join(line.split() if is_tokenised(line) else map(_word_in_tokens, line.split()))
    return " ".join(token.form for token in tokens_of(line))


@lru_cache(CACHED_WORDS)
def _word_in_tokens(word: str) -> str:
    return " ".join(_TOKEN.findall(word))


def long_numbers_in(text: str, digits: int = LONG_NUMBER) -> Iterator[Span]:
    """Find the numbers with at least so many digits, however they are grouped, in raw or tokenised text."""
    for found in _GROUPED_NUMBER.finditer(text):
        if sum(map(str.isdigit, found[0])) >= digits:
            yield found.span()


def ends_sentence(token: str) -> bool:
    return bool(_END.fullmatch(token))


def sentences_in(tokens: Sequence[Token]) -> Iterator[list[Token]]:
    """Split tokens into sentences, each with its closing marks. A tab or a line break ends one too."""
    sentence: list[Token] = []
    ended = False
    for token in tokens:
        closes = ends_sentence(token.form) or bool(_CLOSING.fullmatch(token.form))
        broken = "\t" in token.gap or "\n" in token.gap
        if sentence and (broken or (ended and not closes and _starts_anew(sentence[-1], token))):
            yield sentence
            sentence = []
        ended = ends_sentence(token.form) or (ended and closes)
        sentence.append(token)
    if sentence:
        yield sentence


def _starts_anew(end: Token, token: Token) -> bool:
    """Tell whether a token starts a sentence. After "..." or an unspaced ".", only a capital does."""
    return token.form[0].isupper() or not (end.form.startswith("..") or (end.form == "." and not token.gap))


def names_among(tokens: Sequence[Token], known: Container[str]) -> set[int]:
    """Find the places of the tokens that are names.

    An unknown word with a capital is one. A known word is one if it has a capital inside a sentence that is
    no title.
    """
    long_words = [token.form for token in tokens if token.form.isalpha() and len(token.form) > 3]
    title = len(long_words) > 2 and all(word[0].isupper() for word in long_words)
    first = next((place for place, token in enumerate(tokens) if is_word(token.form)), len(tokens))
    return {
        place
        for place, (_, _, text) in enumerate(tokens)
        if text != text.lower()
        and (text.lower() not in known or (place > first and not (title or text.isupper())))
    }


def like_corpus(sentence: str, known: Container[str]) -> str:
    """Tokenise a sentence, and lower the case of each word that the corpus knows only in lower case."""
    words = in_tokens(sentence).split()
    return " ".join(word.lower() if word not in known and word.lower() in known else word for word in words)


@dataclass(frozen=True)
class Piece:
    """A sentence, or a part of one, that is no longer than the sentences that a model has learnt from."""

    tokens: list[Token]
    sentence: list[Token]
    """The tokens of the sentence that the piece is a part of. Of a very long one, only those nearby."""
    whole: bool = True
    """Whether the piece ends where its sentence does."""
    pause: Token | None = None
    """The comma or the like at which the piece was cut off. The model does not see it."""
    continues: bool = False
    """Whether the piece starts inside a sentence."""

    @property
    def text(self) -> str:
        """The piece's text, without the gap before it and the pause after it."""
        return "".join(token.gap + token.text for token in self.tokens).removeprefix(self.tokens[0].gap)

    def with_text(self, text: str) -> str:
        """Put the gap and the pause back around the piece's text, or around a rewrite of it."""
        return self.tokens[0].gap + text + (self.pause.gap + self.pause.text if self.pause else "")


def for_model(token: Token, known: Container[str]) -> str:
    """Return the word of the model's vocabulary for a token, or else the token in lower case."""
    if token.form in known:
        return token.form
    if (lower := token.form.lower()) not in known and regex.fullmatch(r"\d[\d.,:]*", lower):
        return next((number for number in NUMBERS if number in known), lower)
    return lower


def _cut(tokens: Sequence[Token], start: int, limit: int) -> int:
    """Choose the next piece's length: to a pause, else to a conjunction, and near an even share."""
    left = len(tokens) - start
    even = left / -(-left // (limit - 1))

    def rank(place: int) -> tuple[bool, ...] | tuple[bool, bool, bool, float]:
        before, after = tokens[start + place - 1].form, tokens[start + place].form.lower()
        starts_word = is_word(after) and not regex.fullmatch(CLITIC, after)
        return starts_word, bool(_PAUSE.fullmatch(before)), after in _CONJUNCTIONS, -abs(place - even)

    # One place is kept free for the full stop that closes the piece.
    return max(range(_MIN_TOKENS, min(limit - 1, left - _MIN_TOKENS) + 1), key=rank)


def pieces_of(tokens: Sequence[Token], limit: int) -> Iterator[Piece]:
    limit = max(limit, 2 * _MIN_TOKENS)
    for sentence in sentences_in(tokens):
        start = 0
        while start < len(sentence):
            whole = len(sentence) - start <= limit
            end = len(sentence) if whole else start + _cut(sentence, start, limit)
            own, nearby = sentence[start:end], sentence[max(0, start - _CONTEXT) : end + _CONTEXT]
            pause = own.pop() if not whole and _PAUSE.fullmatch(own[-1].form) else None
            yield Piece(own, nearby, whole, pause, continues=start > 0)
            start = end
