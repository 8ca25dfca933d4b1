"""Text that must come back as it is: addresses, paths, code, telephone numbers and names.

A model reads a short stand-in for each, so it finds no style there and cannot change a part of one.
"""

from collections.abc import Container, Iterator
from dataclasses import dataclass
from typing import Self

import regex

from restyle.text.pieces import NUMBERS
from restyle.text.tokens import is_name, is_word, sentences_in, tokens_of

TAG = r"""</?(?!unk>)[A-Za-z][\w:-]*(?:\s(?:"[^"]*"|'[^']*'|[^<>"'])*+)?/?>"""
_STAND_IN = r"(?<![A-Za-z0-9])[Xx](\d+)(?![A-Za-z0-9])"
# It takes brackets only in pairs, and leaves out the punctuation and the emphasis at its end.
_REST = r"""(?:[^\s<>()\[\]"`]|\([^\s<>()]*\)|\[[^\s<>\[\]]*\])*(?<![.,;:!?'*_~\u2019\u201d])"""
# After a full stop without a space, these start a sentence and do not end an address.
_OPENERS = r"(?:the|and|but|they|this|that|there|we|it|my|so|very|not|will|would|you|also)(?![\w/-])"

LITERAL = rf"""
    (?<![\w`])(?P<ticks>`+)(?!`)(?:(?!'')[^\n]){{1,300}}?(?<!`)(?P=ticks)(?![\w`])  # code in Markdown
    | (?<![^\n])\ *(?P<fence>```|~~~)(?s:.*?)\n\ *(?P=fence)
    | <(?P<element>(?i:code|pre|kbd|samp|script|style))\b(?s:.{{0,5000}}?)</(?i:(?P=element))>
    | <!--(?s:.{{0,5000}}?)-->
    | !\[[^\]\n]{{0,500}}\]\([^\n)]*\)  # an image
    | &(?:\w+|\#\w+);
    | (?<![\w.+-])(?:[A-Za-z][\w+.-]{{0,30}}://|(?i:mailto:|tel:|www\.)){_REST}
    | (?<![\w.+-])[\w.+-]{{0,64}}@\w[\w-]*(?:\.\w[\w-]*)*
    | (?<!\w)\#\p{{L}}\w*
    | (?<![\w./-])(?:[\w-]{{1,64}}[./]){{0,8}}[\w-]{{1,64}}  # an address without a scheme, or a file
      \.(?!{_OPENERS})[a-z][a-z0-9]+(?!\w)(?:[/:?#(]{_REST})?
    | (?<![\w/<])(?:~|\.{{1,2}})?/[\w.~]{_REST}  # a path from the root, or from home
    | (?<![\w/.-])(?:[\w.-]{{1,64}}/){{2}}{_REST}
    | (?<![\w\\])(?:[A-Za-z]:|[\w.-]{{1,64}})?\\{_REST}
    | (?<![\w+])(?=(?:[\ ().+-]{{0,2}}\d){{7}})  # a telephone number
      (?:\+?\d+|\(\+?\d+\))(?:[\ .-]?(?:\d+|\(\d+\)))*+
    | (?<!\w)(?!(?:{"|".join(NUMBERS)})\b)[^\W_]++_\w*[^\W_](?:\({_REST})?  # an identifier
    | (?<!\w)\w++(?:\(\)|=(?=\w){_REST})
    | (?<![\w-])--[a-z][\w-]*
    | \$?\{{{{1,2}}[^{{}}\n]{{0,200}}\}}{{1,2}} | \$[A-Z_]{{2,}}\w* | (?<![\w:]):[a-z_]{{2,}}:(?!\w)
"""
_LITERAL = regex.compile(rf"{LITERAL} | {TAG} | {_STAND_IN}", regex.VERBOSE)
_ATTACHED_BEFORE, _ATTACHED_AFTER = regex.compile(r"(?r)[\p{Latin}\d]*"), regex.compile(r"[\p{Latin}\d]*")

Span = tuple[int, int]


def _literals(text: str) -> Iterator[Span]:
    """Each with the letters that touch it, so that its stand-in is a word of its own."""
    for match in _LITERAL.finditer(text):
        start, end = match.span()
        yield _ATTACHED_BEFORE.match(text, 0, start).start(), _ATTACHED_AFTER.match(text, end).end()


def _names(text: str, known: Container[str]) -> Iterator[Span]:
    """The first word of a sentence has its capital in any case, and so has "I"."""
    end = 0
    for sentence in sentences_in(tokens_of(text)):
        first = next((place for place, token in enumerate(sentence) if is_word(token.form)), 0)
        for place, token in enumerate(sentence):
            end += len(token.gap) + len(token.text)
            capital = token.form[0].isupper() and token.form != "I"
            if place > first and capital and is_name(sentence, place, known):
                yield end - len(token.text), end


@dataclass(frozen=True)
class Masked:
    text: str
    """With X1, X2 and so on. Each has the case of its literal's first letter, as a model should see it."""
    literals: list[str]

    @classmethod
    def of(cls, text: str, known: Container[str]) -> Self:
        spans: list[Span] = []
        for start, end in sorted([*_literals(text), *_names(text, known)]):
            if spans and text[spans[-1][1] : start] in ("", " "):
                spans[-1] = spans[-1][0], max(end, spans[-1][1])
            else:
                spans.append((start, end))
        parts, done = [], 0
        for number, (start, end) in enumerate(spans, 1):
            parts += [text[done:start], f"{'X' if text[start].isupper() else 'x'}{number}"]
            done = end
        return cls("".join(parts) + text[done:], [text[start:end] for start, end in spans])

    def restore(self, output: str) -> str | None:
        """None unless the output has each stand-in just once."""
        numbers = sorted(int(number) for number in regex.findall(_STAND_IN, output))
        if numbers != list(range(1, len(self.literals) + 1)):
            return None
        return regex.sub(_STAND_IN, lambda match: self.literals[int(match[1]) - 1], output)
