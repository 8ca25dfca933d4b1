"""Answering lines in batches, without holding an answer back while more input is awaited."""

import io
import select
from collections.abc import Callable
from typing import Any, BinaryIO, cast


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
        ready, _, _ = select.select([self._stream], [], [], 0)
        if not ready:
            self._before_waiting()
        # Unlike readinto1, this leaves nothing in the stream's own buffer, where select could not see it.
        data = self._stream.read1(len(buffer))
        buffer[: len(data)] = data
        return len(data)


def watched(stream: BinaryIO, before_waiting: Callable[[], None]) -> BinaryIO:
    """The same bytes, with a call whenever a pipe or a terminal has none ready. A file always has."""
    if stream.seekable():
        return stream
    return cast(BinaryIO, _Watched(cast(io.BufferedIOBase, stream), before_waiting))
