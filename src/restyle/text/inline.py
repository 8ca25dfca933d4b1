"""The parts of a paragraph of Markdown or HTML: its text, and the markup within it."""

from collections.abc import Callable, Iterator
from enum import Enum, auto
from functools import partial
from itertools import groupby
from operator import itemgetter
from typing import Any

import regex
from markdown_it import MarkdownIt, rules_inline
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from restyle.text.pieces import NUMBERS
from restyle.text.symbols import SPECIALS, UNKNOWN


class Kind(Enum):
    TEXT = auto()
    LITERAL = auto()
    OPENING = auto()
    CLOSING = auto()
    LINE_BREAK = auto()
    DIVIDER = auto()


Part = tuple[Kind, str]

# What these hold is no prose.
RAW_ELEMENTS = "code|kbd|pre|samp|script|style|svg|textarea"
_INLINE_TAG = regex.compile(
    r"(?i)</?(?:a|abbr|b|cite|del|em|font|i|ins|mark|q|s|small|span|strong|sub|sup|u)[\s>]"
)
_BLOCK_TAG = regex.compile(
    r"(?i)</?(?:article|blockquote|body|br|button|d[dlt]|div|figcaption|footer|h[1-6r]|head(?:er)?|html|label|li"
    r"|ol|p|section|t(?:able|body|head|itle|[dhr])|ul)[\s/>]"
)
_WHOLE = regex.compile(
    rf"""<(?P<element>{RAW_ELEMENTS})\b.*?</(?P=element)\s*>
    | <[a-z][\w+.-]*:[^\s<>]*> | <[^\s<>@]+@[^\s<>]+>  # an address
    | \[[^\[\]]*\](?:\[\]|(?![(\[]))  # a link whose text is its label, a footnote, or a box to tick
    | (?P<dollars>\$\$?)(?=[^\s$)]|(?<=\$\$)\s)(?=[^$]*[\\^_=+])[^$]+(?P=dollars)(?![\d$])  # a formula
    | {NUMBERS[0]}""",
    regex.VERBOSE | regex.IGNORECASE | regex.DOTALL,
)


class _AnyLabel(dict[str, dict[str, str]]):
    """A link's label may be defined in a line that is yet to come."""

    def get(self, *_: object) -> Any:
        return {"href": "", "title": ""}


def _whole(state: StateInline, silent: bool) -> bool:
    """A rule of the parser, for what it must not look into."""
    if not (found := _WHOLE.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.push("whole", "", 0).content = found[0]
    state.pos = found.end()
    return True


def _noting_the_end(rule: Callable[[StateInline, bool], bool], state: StateInline, silent: bool) -> bool:
    """The parser's tokens do not say where they stood, and the text of some does not show their length."""
    count, matched = len(state.tokens), rule(state, silent)
    if len(state.tokens) > count:
        state.tokens[-1].meta["end"] = state.pos
    return matched


_PARSER = MarkdownIt("commonmark").enable("strikethrough").disable(["autolink", "entity"])
_PARSER.inline.ruler.before("escape", "whole", _whole)
for _name, _rule in (
    ("backticks", rules_inline.backtick),
    ("escape", rules_inline.escape),
    ("image", rules_inline.image),
    ("link", rules_inline.link),
):
    _PARSER.inline.ruler.at(_name, partial(_noting_the_end, _rule))


def _kind(token: Token, source: str) -> Kind:
    # In a corpus's tokens these are words, and two backticks open a quotation.
    if source in (NUMBERS[0], SPECIALS[UNKNOWN]) or (source.startswith("``") and "''" in source):
        return Kind.TEXT
    if token.type == "html_inline" and _INLINE_TAG.match(source):
        return Kind.CLOSING if source.startswith("</") else Kind.OPENING
    if token.type == "hardbreak" or (token.type == "html_inline" and _BLOCK_TAG.match(source)):
        return Kind.DIVIDER
    is_escape = token.type == "text_special" and len(token.content) == 1
    if is_escape or (token.type == "whole" and source.startswith("[^")):
        return Kind.CLOSING
    if token.nesting:
        return Kind.OPENING if token.nesting > 0 else Kind.CLOSING
    if token.type == "softbreak":
        return Kind.LINE_BREAK
    return Kind.TEXT if token.type in ("text", "text_special") else Kind.LITERAL


def parts_of(paragraph: str) -> Iterator[Part]:
    """Together they make up the paragraph, whose lines must have no white space at either end."""
    tokens: list[Token] = []
    _PARSER.inline.parse(paragraph, _PARSER, {"references": _AnyLabel()}, tokens)
    start, parts = 0, []
    for token in tokens:
        length = 1 if token.type in ("softbreak", "link_open") else len(token.content or token.markup)
        end = token.meta.get("end", start + length)
        parts.append((_kind(token, paragraph[start:end]), paragraph[start:end]))
        start = end
    for kind, group in groupby([*parts, (Kind.TEXT, paragraph[start:])], itemgetter(0)):
        sources = [source for _, source in group]
        yield from ((kind, source) for source in (["".join(sources)] if kind == Kind.TEXT else sources))
