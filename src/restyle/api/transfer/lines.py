"""Rewriting a file or a pipe line for line, without holding an answer back while more input is awaited."""

import io
import json
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import Any, BinaryIO, cast

from restyle.api.lines import PORTION, Outcome, Reason
from restyle.api.model import Explanation, Request, explained
from restyle.errors import RestyleError
from restyle.methods.text import TextMethod
from restyle.storage.decoding import open_user_file, user_lines
from restyle.text.documents import OpenBlocks
from restyle.text.tokens import like_corpus

# Far above a sentence. A model that reads through one vector cannot give back a page.
MAX_WORDS = 1000


class Batcher:
    """Collects lines, and has them answered once they reach a number of characters or when it is flushed."""

    def __init__(self, answer: Callable[[list[str]], None], characters: int) -> None:
        self._answer, self._characters = answer, characters
        self._lines: list[str] = []
        self._size = 0

    def add(self, line: str) -> None:
        self._lines.append(line)
        self._size += len(line) + 1
        if self._size >= self._characters:
            self.flush()

    def flush(self) -> None:
        lines, self._lines, self._size = self._lines, [], 0
        if lines:
            self._answer(lines)


class _Watched(io.RawIOBase):
    def __init__(self, stream: io.BufferedIOBase, before_waiting: Callable[[], None]) -> None:
        self._stream, self._before_waiting = stream, before_waiting

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._before_waiting()
        data = self._stream.read1(len(buffer))
        buffer[: len(data)] = data
        return len(data)


def watched(stream: BinaryIO, before_waiting: Callable[[], None]) -> BinaryIO:
    """The same bytes, with a call before each reading of a pipe or a terminal, which may have to wait."""
    if stream.seekable():
        return stream
    return cast(BinaryIO, _Watched(cast(io.BufferedIOBase, stream), before_waiting))


def rewrite_lines(
    method: TextMethod[Any],
    path: Path | None,
    encoding: str,
    request: Request,
    tokenised: bool,
    out: BinaryIO,
) -> None:
    """Those of a file, or of standard input. With alternatives, each answer is a JSON object."""
    blocks = OpenBlocks()

    def answer(lines: list[str]) -> None:
        found = (
            _as_tokens(method, lines, request) if tokenised else _as_written(method, lines, request, blocks)
        )
        answers = (json.dumps(asdict(each)) if request.alternatives else each.output for each in found)
        out.write("".join(f"{each}\n" for each in answers).encode())
        out.flush()

    name, batcher = path or "standard input", Batcher(answer, PORTION)
    with open_user_file(path) if path else nullcontext(sys.stdin.buffer) as stream:
        lines = user_lines(watched(stream, batcher.flush), name, encoding, "--encoding")
        try:
            for line in _sentences(lines, name) if tokenised else lines:
                batcher.add(line)
        except RestyleError:
            # The lines before a bad one still get their answers.
            batcher.flush()
            raise
    batcher.flush()


def _as_written(
    method: TextMethod[Any], lines: list[str], request: Request, blocks: OpenBlocks
) -> list[Explanation]:
    code = [blocks.is_code(line) for line in lines]
    prose = iter(
        explained(method, (line for line, is_code in zip(lines, code, strict=True) if not is_code), request)
    )
    return [
        Explanation(line, line, 0, [], [], Reason.NO_PROSE) if is_code else next(prose)
        for line, is_code in zip(lines, code, strict=True)
    ]


def _as_tokens(method: TextMethod[Any], lines: list[str], request: Request) -> list[Explanation]:
    sentences = [like_corpus(line, method.vocabulary.index) for line in lines]
    proposed = method.propose(sentences, [request.to] * len(lines), request.alternatives)
    return [
        Explanation.of(sentence, Outcome(proposals, Reason.NO_REWRITE), request.min_confidence)
        for sentence, proposals in zip(sentences, proposed, strict=True)
    ]


def _sentences(lines: Iterable[str], name: object) -> Iterator[str]:
    for number, line in enumerate(lines, 1):
        words = len(line.split())
        if words > MAX_WORDS:
            raise RestyleError(
                f"{name}, line {number}: {words} words, and the limit is {MAX_WORDS}. Split the line."
            )
        yield line
