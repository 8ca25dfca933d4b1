"""Rewriting a Markdown file. It keeps its lines, and all that is not prose keeps its bytes."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any, BinaryIO

from restyle.api.lines import LineRewriter, Outcome, Reason, in_portions
from restyle.api.model import Explanation, Request
from restyle.methods.text import Proposal, TextMethod
from restyle.storage.decoding import BYTE_ORDER_MARK, UserLines
from restyle.storage.files import split_lines
from restyle.text.documents import in_whole_lines

MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdown", ".mkd", ".mdx", ".qmd", ".rmd")


def rewrite_document(
    method: TextMethod[Any], path: Path, encoding: str, request: Request, out: BinaryIO
) -> None:
    """With alternatives, it writes a JSON object for each line."""
    text = "".join(UserLines(path, encoding, "--encoding", keep_ends=True))
    rewriter = LineRewriter(method, request.to, request.force)
    if text.startswith(BYTE_ORDER_MARK) and not request.alternatives:
        out.write(BYTE_ORDER_MARK.encode())
    groups = in_whole_lines(rewriter.passages(text.removeprefix(BYTE_ORDER_MARK), markdown=True))
    for portion in in_portions(groups, lambda group: sum(len(passage.plain) for passage in group)):
        for group, outcome in zip(portion, rewriter(portion, request.alternatives), strict=True):
            source = "".join(passage.restore(passage.plain) for passage in group)
            if request.alternatives:
                lines = _by_line(source, outcome, request.min_confidence)
                out.write("".join(f"{json.dumps(asdict(line))}\n" for line in lines).encode())
            else:
                out.write(Explanation.of(source, outcome, request.min_confidence).output.encode())


def _by_line(source: str, outcome: Outcome, min_confidence: float) -> Iterator[Explanation]:
    """Each changed line of a wrapped paragraph has the paragraph's confidence."""
    versions = [(split_lines(text), sure) for text, sure in outcome.proposals]
    # A line has nothing to change if it is the other lines that changed.
    reason = outcome.reason if outcome.proposals[0].text == source else Reason.NO_STYLE
    for number, line in enumerate(split_lines(source)):
        proposals = dict.fromkeys(
            Proposal(lines[number], 0 if lines[number] == line else sure) for lines, sure in versions
        )
        yield Explanation.of(line, Outcome(list(proposals), reason), min_confidence)
