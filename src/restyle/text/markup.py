"""Text without its markup, and how the markup goes back around a rewrite."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from restyle.text.edits import Edit, edits_between, with_edits

# Where something starts and ends in a text.
Span = tuple[int, int]

# A line must not come to start like a list, a heading or a quotation.
_BREAKABLE = re.compile(r" (?![-+*=]+(?: |$)|#+ |>|1[.)] )")


class Mark(NamedTuple):
    offset: int
    """Its place in the plain text."""
    text: str
    opens: bool = False


@dataclass
class Passage:
    """Prose that no markup of a block divides."""

    plain: str = ""
    marks: list[Mark] = field(default_factory=list)
    breaks: list[Mark] = field(default_factory=list)
    """Where it was wrapped by hand. The plain text has a space for each."""
    literals: list[Span] = field(default_factory=list)
    """Code, images and the like within the plain text."""
    divider: str = ""
    """All that stands between it and the next passage."""

    def restore(self, output: str) -> str:
        """Put the markup around a rewrite. Edits that would empty or cross an element are not made."""
        if not (self.marks or self.breaks):
            return output + self.divider
        for _ in range(len(self.marks) + 1):
            edits = edits_between(self.plain, output)
            offsets = [_moved(mark, edits, output) for mark in self.marks]
            if not (broken := self._broken(offsets, output)):
                break
            first, last = broken
            output = with_edits(self.plain, [edit for edit in edits if edit.end < first or edit.start > last])
        spaces = [found.start() for found in _BREAKABLE.finditer(output)]
        if output == self.plain:
            spaces = [mark.offset for mark in self.breaks]
        if broken or len(spaces) < len(self.breaks):
            return self.restore(self.plain)
        insertions = [Edit(at, at, "", mark.text) for mark, at in zip(self.marks, offsets, strict=True)]
        for mark in self.breaks:
            wanted = _moved(mark, edits, output)
            at = spaces.pop(min(range(len(spaces)), key=lambda place: abs(spaces[place] - wanted)))
            insertions.append(Edit(at, at + 1, " ", mark.text))
        return with_edits(output, sorted(insertions, key=attrgetter("start", "end"))) + self.divider

    def _broken(self, offsets: list[int], output: str) -> tuple[int, int] | None:
        """The plain text's offsets of the first two marks that have crossed, or have lost all their words."""
        for (first, start), (second, end) in pairwise(zip(self.marks, offsets, strict=True)):
            emptied = self.plain[first.offset : second.offset].strip() and not output[start:end].strip()
            if start > end or (emptied and first.opens and not second.opens):
                return first.offset, second.offset
        return None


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
