"""Markdown and HTML. A model reads the text without them, and they go back around its words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import regex

from restyle.text.edits import Edit, edits_between, with_edits
from restyle.text.literals import LITERAL, TAG
from restyle.text.pieces import NUMBERS

_INLINE = "a|abbr|b|cite|del|em|font|i|ins|mark|q|s|small|span|strong|sub|sup|u"
_BLOCK = (
    "article|blockquote|body|br|button|d[dlt]|div|figcaption|footer|h[1-6r]|head(?:er)?|html|label|li|ol|p"
    "|section|t(?:able|body|head|itle|[dhr])|ul"
)
_EMPHASIS = r"\*{1,3}|_{1,3}|~~"
_MARKUP = regex.compile(
    rf"""(?:{LITERAL}|\b{NUMBERS[0]}\b) (*SKIP)(*FAIL)
    | (?P<block> (?=</?(?i:{_BLOCK})[\s/>]){TAG}
        | (?<![^\n])\ *(?:(?:\#{{1,6}}|[-*+>]|\d{{1,3}}[.)]|\[[ xX]\])\ +)+
        | (?<!\S)\|(?!\S) )
    | (?P<opening> (?=<(?i:{_INLINE})[\s>]){TAG}
        | \[(?=[^\]\n]{{1,500}}\][(\[])
        | (?<![\w*~])(?P<before>{_EMPHASIS})(?=[^\s*_~][^\n]{{0,500}}?(?<=\S)(?P=before)(?!\w)) )
    | (?P<closing> (?=</(?i:{_INLINE})\s*>){TAG}
        | \](?:\((?:[^()\n]|\([^()\n]*\))*+\)|\[[^\]\n]*\])
        | (?<=\S)(?<=(?<![^\W_])(?:{_EMPHASIS})[^\s*_~][^\n]{{0,500}})(?:{_EMPHASIS})(?![^\W_]) )
    | {TAG} (*SKIP)(*FAIL)""",
    regex.VERBOSE,
)


class Mark(NamedTuple):
    offset: int
    """Its place in the plain text."""
    text: str
    opens: bool


@dataclass(frozen=True)
class Passage:
    """Text that no markup of a block divides."""

    plain: str
    marks: Sequence[Mark] = ()
    divider: str = ""
    """The markup that ends it."""

    def restore(self, output: str) -> str:
        """Put the markup around a rewrite. Edits that would empty or cross an element are not made."""
        if not self.marks:
            return output + self.divider
        for _ in self.marks:
            edits = edits_between(self.plain, output)
            offsets = [_moved(mark, edits, output) for mark in self.marks]
            if not (broken := self._broken(offsets, output)):
                return self._marked(output, offsets)
            first, last = broken
            output = with_edits(self.plain, [edit for edit in edits if edit.end < first or edit.start > last])
        return self._marked(self.plain, [mark.offset for mark in self.marks])

    def _broken(self, offsets: list[int], output: str) -> tuple[int, int] | None:
        """The plain text's offsets of the first two marks that have crossed, or have lost all their words."""
        for (first, start), (second, end) in pairwise(zip(self.marks, offsets, strict=True)):
            emptied = self.plain[first.offset : second.offset].strip() and not output[start:end].strip()
            if start > end or (emptied and first.opens and not second.opens):
                return first.offset, second.offset
        return None

    def _marked(self, text: str, offsets: list[int]) -> str:
        insertions = (Edit(at, at, "", mark.text) for mark, at in zip(self.marks, offsets, strict=True))
        return with_edits(text, insertions) + self.divider


def _moved(mark: Mark, edits: Sequence[Edit], output: str) -> int:
    """Its place in the output. New words come inside an element if they replace any of its own."""
    shift = 0
    for edit in edits:
        if mark.offset < edit.start:
            break
        if mark.offset <= edit.end:
            start = edit.start + shift
            if mark.opens:
                place = start if mark.offset < edit.end else start + len(edit.new)
                return len(output) - len(output[place:].lstrip())
            place = start + len(edit.new) if mark.offset > edit.start else start
            return len(output[:place].rstrip())
        shift += len(edit.new) - len(edit.old)
    return mark.offset + shift


def passages_of(line: str) -> Iterator[Passage]:
    plain, marks, done = "", list[Mark](), 0
    for match in _MARKUP.finditer(line):
        plain, done = plain + line[done : match.start()], match.end()
        if match["block"]:
            yield Passage(plain, marks, match[0])
            plain, marks = "", []
        else:
            marks.append(Mark(len(plain), match[0], opens=bool(match["opening"])))
    yield Passage(plain + line[done:], marks)


class Fences:
    """Follows a file's lines, to tell those that belong to a block of code in Markdown."""

    def __init__(self) -> None:
        self._open = ""

    def is_code(self, line: str) -> bool:
        found = regex.fullmatch(r"\s*(`{3,}|~{3,})([\w+#.-]*)\s*", line)
        if not self._open:
            self._open = found[1] if found else ""
            return bool(found)
        if found and found[1].startswith(self._open) and not found[2]:
            self._open = ""
        return True
