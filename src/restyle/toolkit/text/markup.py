"""What a rewrite must leave as it is: markup, addresses, code, and sentences in another language."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, chain, groupby, pairwise
from operator import attrgetter, itemgetter
from typing import NamedTuple, Self

import regex

from restyle.data.tokens import is_word
from restyle.toolkit.text.edits import Edit, edits_between, with_edits
from restyle.toolkit.text.tokens import (
    LONG_NUMBER,
    NUMBERS,
    Span,
    Token,
    long_numbers_in,
    names_among,
    sentences_in,
    tokens_of,
    with_spans,
)

# A line must not come to start like a list, a heading or a quotation.
_BREAKABLE = re.compile(r" (?![-+*=]+(?: |$)|#+ |>|1[.)] )")

_STAND_IN = r"(?<![A-Za-z0-9])[Xx](\d+)(?![A-Za-z0-9])"

# It takes brackets only in pairs, and leaves out the punctuation and the emphasis at its end.
_REST = r"""(?:[^\s<>()\[\]"`]|\([^\s<>()]*\)|\[[^\s<>\[\]]*\])*(?<![.,;:!?'*_~\u2019\u201d])"""

# After a full stop without a space, these start a sentence and do not end an address.
_OPENERS = r"(?:the|and|but|they|this|that|there|we|it|my|so|very|not|will|would|you|also)(?![\w/-])"

# An apostrophe before these opens no quotation.
_CLIPPED = r"(?:s|m|d|t|re|ve|ll|em|n|til|cause|\d\ds)\b"

_LITERAL = regex.compile(
    rf"""
    &(?:\w+|\#\w+); | <!-- | -->
    | (?<![\w.+-])(?:[A-Za-z][\w+.-]{{0,30}}://|(?i:mailto:|tel:|www\.)){_REST}
    | (?<![\w.+-])[\w.+-]{{0,64}}@\w[\w-]*(?:\.\w[\w-]*)*
    | (?<!\w)\#\p{{L}}\w*
    | (?<![\w./-])(?:[\w-]{{1,64}}[./]){{0,8}}[\w-]{{1,64}}  # an address without a scheme, or a file
      \.(?!{_OPENERS})[a-z][a-z0-9]+(?!\w)(?:[/:?#(]{_REST})?
    | (?<![\w/<])(?:~|\.{{1,2}})?/[\w.~]{_REST}  # a path from the root, or from home
    | (?<![\w/.-])(?:[\w.-]{{1,64}}/){{2}}{_REST}
    | (?<![\w\\])(?:[A-Za-z]:|[\w.-]{{1,64}})?\\{_REST}
    | (?<!\w)(?!(?:{"|".join(NUMBERS)})\b)[^\W_]++_\w*[^\W_](?:\({_REST})?  # an identifier
    | (?<!\w)\w++(?:\(\)|=(?=\w){_REST})
    | (?<![\w-])--[a-z][\w-]*
    | \$?\{{{{1,2}}[^{{}}\n]{{0,200}}\}}{{1,2}} | \$[A-Z_]{{2,}}\w* | (?<![\w:]):[a-z_]{{2,}}:(?!\w)
    | (?<![\w%])%(?:\(\w+\)|\d+\$)?[-+0]?\d*(?:\.\d+)?l{{0,2}}[a-zA-Z@](?![a-z]) | %[A-Z_]+%  # a placeholder
    | \p{{Sc}}\ \d(?:[\d.,]*\d)? | (?<![\w.,])\d(?:[\d.,]*\d)?\ [%\p{{Sc}}]  # an amount with a space
    | (?<![\w'])['\u2018](?!{_CLIPPED})\w(?:[^'\u2018\u2019]|\b['\u2019]\b){{0,200}}?(?<=\S)['\u2019](?!\w)
""",
    regex.VERBOSE,
)

_BEFORE_NAMES = {"at", "by", "called", "from", "in", "named", "near"}

_STRESSING = """am is are was were be been 's 'm 're so very really too just absolutely not n't never do
i we you they it"""

_BEFORE_STRESS = set(_STRESSING.split())
_ATTACHED_BEFORE, _ATTACHED_AFTER = regex.compile(r"(?r)[\p{Latin}\d]*"), regex.compile(r"[\p{Latin}\d]*")
_SPACE_BEFORE, _SPACE_AFTER = regex.compile(r"(?r)\s*"), regex.compile(r"\s*")

# A local model may read a shorter number, which is mostly an amount.
_TELEPHONE_DIGITS = 7

# The lead in nats that another language needs. Eight of the 4,000 sentences of Yelp's dev set exceed it.
FOREIGN_MARGIN = 10

# What these hold is no prose.
_RAW_ELEMENTS = "code|kbd|math|pre|samp|script|style|svg|textarea"

# What these environments of LaTeX hold is prose. Any other is taken for a formula.
_PROSE_ENVIRONMENTS = "abstract|center|description|document|enumerate|frame|itemize|quotation|quote"

_OPENING = regex.compile(
    rf"""<(?P<element>{_RAW_ELEMENTS})(?![\w-])(?![^<>]*/>) | <!--(?!-?>) | \$\$ | \\\\?[(\[]
    | \\begin\{{(?!(?:{_PROSE_ENVIRONMENTS})\}})(?P<environment>[\w*]+)\}}""",
    regex.VERBOSE | regex.IGNORECASE,
)

_END = regex.compile(
    rf"""</(?:{_RAW_ELEMENTS})\s*> | --> | \$\$ | \\[)\]] | \\end\{{[\w*]+\}} | >
    | ^[\s>]*+(?P<fence>`{{3,}}+|~{{3,}}+)\s*+$""",
    regex.VERBOSE | regex.IGNORECASE,
)

_ENDS_OF_SIGNS = {"<!--": "-->", "$$": "$$", "\\(": "\\)", "\\[": "\\]"}

# Where something may open, outside of code. A `tag` is one whose attributes go on in the next line.
_MAY_OPEN = regex.compile(
    r"""`[^`]+` (*SKIP)(*FAIL)
    | (?P<tag>(?<=(?:^|\n)[\ \t]*) <[a-z][\w-]*+ (?:\s+[\w:@.-]+=[^<>]*+)? \s*\Z) | [<$\\]""",
    regex.VERBOSE | regex.IGNORECASE,
)

_BLOCK_OPENING = regex.compile(
    r"""(?<=^[\ \t>]*(?:(?:[-*+]|\d+[.)])\ +)?)
      (?: < | \\begin | \\+\[(?![^\[\]\n]*\]) | \\+\((?![^()\n]*\)) | \$\$(?:\s*$|.*[\\^_=]) )
    | (?<=>\s*)< | (?:<[^<>]*>|<!--|\\+[(\[]|\\begin\{[\w*]+\})\s*$""",
    regex.VERBOSE | regex.MULTILINE,
)


class Opening(NamedTuple):
    """The start of a comment, a formula or an element such as `<script>`, which hold no prose."""

    span: Span
    end: str
    """What closes it, as `Ends` spells that."""

    def is_block(self, text: str) -> bool:
        """Tell whether it stands at an end of a line or after a tag. Prose may have such signs elsewhere."""
        return bool(_BLOCK_OPENING.match(text, self.span[0]))


def opening_at(text: str, place: int) -> Opening | None:
    if not (found := _OPENING.match(text, place)):
        return None
    if found["element"]:
        return Opening(found.span(), f"</{found['element']}>".lower())
    if found["environment"]:
        return Opening(found.span(), f"\\end{{{found['environment']}}}".lower())
    return Opening(found.span(), _ENDS_OF_SIGNS[found[0].replace("\\\\", "\\")])


class Ends:
    """An index of all that can close something in a text, so that no search runs on to the text's end.

    The lines must have their line breaks. A blank line is the end "".
    """

    def __init__(self, lines: Iterable[str]) -> None:
        self._spans: dict[str, list[Span]] = defaultdict(list)
        start = 0
        for line in lines:
            if not line.strip():
                self._spans[""].append((start, start + len(line)))
            for found in _END.finditer(line, overlapped=True):
                end = "".join((found["fence"] or found[0]).lower().split())
                self._spans[end].append((start + found.start(), start + found.end()))
            start += len(line)

    def after(self, place: int, end: str, in_paragraph: bool = False) -> int | None:
        """Return the place after the first such end from `place` on, or None if there is none."""
        spans = self._spans.get(end, [])
        if (number := bisect_left(spans, (place, place))) == len(spans):
            return None
        blank = self.after(place, "") if in_paragraph else None
        return None if blank and blank <= spans[number][0] else spans[number][1]

    def closing(self, opening: Opening, text: str, offset: int = 0) -> int | None:
        """Find where an opening of `text`, which starts at `offset`, closes.

        A tag, and what is no block, must close within their paragraph. Two dollars in a line are a price.
        """
        is_block = opening.is_block(text)
        if opening.end == "$$" and not is_block:
            return None
        return self.after(offset + opening.span[1], opening.end, opening.end == ">" or not is_block)

    def close_fence(self, place: int, fence: str) -> bool:
        """Tell whether a row of the fence's signs, at least as long, comes after `place`."""
        return any(end.startswith(fence) and self.after(place, end) for end in self._fences)

    @cached_property
    def _fences(self) -> list[str]:
        return [end for end in self._spans if end.startswith(("`", "~"))]


def left_open(text: str, start: int, end: int) -> Iterator[Opening]:
    """Find what opens in a part of a text and does not close there."""
    part, done, ends = text[start:end], 0, None
    for found in _MAY_OPEN.finditer(part):
        if found.start() < done:
            continue
        if opening := opening_at(part, found.start()):
            ends = ends or Ends([part])
            done = ends.after(opening.span[1], opening.end) or opening.span[1]
            if done == opening.span[1]:
                yield Opening((start + found.start(), start + done), opening.end)
        elif found["tag"]:
            yield Opening((start + found.start(), end), ">")


class Mark(NamedTuple):
    offset: int
    """The mark's place in the plain text."""
    text: str
    opens: bool = False


@dataclass
class Passage:
    """A stretch of prose within one block: its plain text, and the markup that goes back around it."""

    plain: str = ""
    marks: list[Mark] = field(default_factory=list)
    breaks: list[Mark] = field(default_factory=list)
    """The line breaks at which the passage was wrapped. The plain text has a space for each."""
    literals: list[Span] = field(default_factory=list)
    """Code, images and the like within the plain text."""
    divider: str = ""
    """All the markup that stands between this passage and the next."""

    def restore(self, output: str) -> str:
        """Put the markup around a rewrite. Edits that would empty or cross an element are not made."""
        if not (self.marks or self.breaks):
            return output + self.divider
        for _ in range(len(self.marks) + 1):
            edits = edits_between(self.plain, output)
            offsets = _offsets_in_output(self.marks, edits, output)
            broken = list(self._broken(offsets, output))
            kept = [edit for edit in edits if not _touches(edit, broken)]
            if len(kept) == len(edits):
                break
            output = with_edits(self.plain, kept)
        spaces = [found.start() for found in _BREAKABLE.finditer(output)]
        if output == self.plain:
            spaces = [mark.offset for mark in self.breaks]
        if broken or len(spaces) < len(self.breaks):
            return self.restore(self.plain)
        insertions = [Edit(at, at, "", mark.text) for mark, at in zip(self.marks, offsets, strict=True)]
        places = _nearest(spaces, _offsets_in_output(self.breaks, edits, output))
        insertions += [Edit(at, at + 1, " ", mark.text) for mark, at in zip(self.breaks, places, strict=True)]
        return with_edits(output, sorted(insertions, key=attrgetter("start", "end"))) + self.divider

    def _broken(self, offsets: list[int], output: str) -> Iterator[Span]:
        """Find the offsets of each two marks that have crossed, or have lost all words between them."""
        for (first, start), (second, end) in pairwise(zip(self.marks, offsets, strict=True)):
            emptied = self.plain[first.offset : second.offset].strip() and not output[start:end].strip()
            if start > end or (emptied and first.opens and not second.opens):
                yield first.offset, second.offset


def _touches(edit: Edit, spans: Sequence[Span]) -> bool:
    """Tell whether an edit touches one of the spans, which are in order."""
    number = bisect_left(spans, edit.start, key=itemgetter(1))
    return number < len(spans) and spans[number][0] <= edit.end


def _nearest(spaces: Sequence[int], wanted: Sequence[int]) -> Iterator[int]:
    """Choose the nearest space for each wanted place, in order, and leave enough for the later places."""
    free = 0
    for number, place in enumerate(wanted):
        after = bisect_left(spaces, place, free, len(spaces) - len(wanted) + number)
        if after > free and place - spaces[after - 1] <= spaces[after] - place:
            after -= 1
        yield spaces[after]
        free = after + 1


def _offsets_in_output(marks: Iterable[Mark], edits: Sequence[Edit], output: str) -> list[int]:
    """Find the marks' places in the output. New words go inside an element if they replace any of its own."""
    shifts = list(accumulate((len(edit.new) - len(edit.old) for edit in edits), initial=0))

    def offset(mark: Mark) -> int:
        number = bisect_left(edits, mark.offset, key=attrgetter("end"))
        if number == len(edits) or mark.offset < edits[number].start:
            return mark.offset + shifts[number]
        edit = edits[number]
        start = edit.start + shifts[number]
        if mark.opens:
            return _SPACE_AFTER.match(
                output, start if mark.offset < edit.end else start + len(edit.new)
            ).end()
        return _SPACE_BEFORE.match(
            output, 0, start + len(edit.new) if mark.offset > edit.start else start
        ).start()

    return list(map(offset, marks))


def _has_words_beside(text: str, start: int, end: int) -> bool:
    places = chain(range(start - 1, -1, -1), range(end, len(text)))
    return any(is_word(text[place]) for place in places)


def literals_in(text: str, digits: int = LONG_NUMBER) -> Iterator[Span]:
    """Find the addresses, paths, code and quotations of a text, and its numbers of so many digits."""
    yield from long_numbers_in(text, digits)
    for match in _LITERAL.finditer(text):
        # A whole text in quotes is meant to be rewritten.
        if match[0][0] not in "'\u2018" or _has_words_beside(text, *match.span()):
            yield match.span()


def _in_capitals(sentence: Sequence[Token]) -> Iterator[int]:
    """Find the names in capitals. Other words in capitals are stressed, and may be the opinion."""
    forms = [token.form for token in sentence]
    if not any(form.islower() for form in forms):
        return
    for upper, group in groupby(
        range(len(forms)), lambda place: forms[place].isupper() and len(forms[place]) > 1
    ):
        places = list(group)
        before = forms[places[0] - 1] if places[0] else ""
        if not upper:
            continue
        stressed = _BEFORE_STRESS & {before.lower(), forms[places[0]].lower()}
        if before.lower() in _BEFORE_NAMES or (len(places) > 1 and not stressed):
            yield from places


def _names(text: str, known: Container[str]) -> Iterator[Span]:
    """Find the names in a text. A capital says nothing in "I", or in the first word of a sentence."""
    tokens = tokens_of(text)
    spans = (span for span, _ in with_spans(tokens))
    for sentence in sentences_in(tokens):
        first = next((place for place, token in enumerate(sentence) if is_word(token.form)), 0)
        in_capitals, names = set(_in_capitals(sentence)), names_among(sentence, known)
        for place, token in enumerate(sentence):
            span, capital = next(spans), token.form[0].isupper() and token.form != "I"
            if place in in_capitals or (place > first and capital and place in names):
                yield span


@dataclass(frozen=True)
class Masked:
    """A text with a short stand-in for each literal, such as an address, a path, code or a name.

    A model finds no style in a stand-in, and cannot change a part of one.
    """

    text: str
    """The text with X1, X2 and so on. Each has the case of its literal's first letter."""
    literals: list[str]

    @classmethod
    def of(cls, text: str, known: Container[str], others: Iterable[Span] = ()) -> Self:
        """Mask a text's literals and names, and the `others`."""
        return cls.at(text, [*literals_in(text, _TELEPHONE_DIGITS), *_names(text, known), *others])

    @classmethod
    def at(cls, text: str, hidden: Iterable[Span]) -> Self:
        """Mask the spans. Each takes the letters that touch it, so that its stand-in is a word of its own."""
        spans: list[Span] = []
        for start, end in sorted([*hidden, *(match.span() for match in regex.finditer(_STAND_IN, text))]):
            start, end = (
                _ATTACHED_BEFORE.match(text, 0, start).start(),
                _ATTACHED_AFTER.match(text, end).end(),
            )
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
        """Put the literals back. Return None unless the output has each stand-in exactly once."""
        numbers = sorted(int(number) for number in regex.findall(_STAND_IN, output))
        if numbers != list(range(1, len(self.literals) + 1)):
            return None
        return regex.sub(_STAND_IN, lambda match: self.literals[int(match[1]) - 1], output)

    def as_written(self, word: str) -> str:
        """Give a word of the masked text its own case back, or its literal if it is a stand-in."""
        if (stand_in := regex.fullmatch(_STAND_IN, word)) and 0 < int(stand_in[1]) <= len(self.literals):
            return self.literals[int(stand_in[1]) - 1]
        found = regex.search(rf"(?<!\w){regex.escape(word)}(?!\w)", self.text, regex.IGNORECASE)
        return found[0] if found else word


def is_ordinary_word(token: str) -> bool:
    """Tell whether a token has a letter and is no stand-in."""
    return any(map(str.isalpha, token)) and not regex.fullmatch(_STAND_IN, token)


def is_foreign(sentence: str, languages: Container[str]) -> bool:
    """Tell whether py3langid finds a sentence to be clearly in none of the languages."""
    import py3langid

    ranked = py3langid.rank(sentence)
    return (
        ranked[0][1] - next((score for name, score in ranked if name in languages), ranked[0][1])
        > FOREIGN_MARGIN
    )
