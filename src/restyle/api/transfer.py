"""Rewriting a file or a pipe, line for line, as `restyle transfer` does."""

import io
import json
import select
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, BinaryIO, cast

from restyle.api.lines import Batcher
from restyle.api.model import CHUNK, Explanation, Model, check_confidence, sure_output
from restyle.errors import RestyleError
from restyle.methods import store
from restyle.storage.decoding import open_user_file, user_lines
from restyle.text.markup import Fences
from restyle.text.tokens import like_corpus

# Far above a sentence. A model that reads through one vector cannot give back a page.
MAX_WORDS = 1000

# From lines of the input to lines of the output.
Rewrite = Callable[[list[str]], list[str]]


@dataclass(frozen=True)
class Options:
    to: str
    beam: int | None = None
    strength: float | None = None
    device: str = "cpu"
    force: bool = False
    min_confidence: float = 0
    as_json: bool = False


def rewrite_file(model: Path, file: Path | None, options: Options, tokenised: bool, encoding: str) -> None:
    """Print the rewrites of a file's lines, or of those of standard input."""
    check_confidence(options.min_confidence)
    rewrite = (_as_tokens if tokenised else _as_written)(model, options)
    # A wrong style is refused before any input is waited for.
    rewrite([])

    def answer(lines: list[str]) -> None:
        sys.stdout.buffer.write("".join(f"{output}\n" for output in rewrite(lines)).encode())
        sys.stdout.buffer.flush()

    path = file if str(file) != "-" else None
    name, batcher = path or "standard input", Batcher(answer, CHUNK)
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


def _json(explanation: Explanation) -> str:
    return json.dumps(asdict(explanation))


def _as_written(folder: Path, options: Options) -> Rewrite:
    model, fences = Model(folder, options.beam, options.strength, options.device), Fences()
    to, force, least = options.to, options.force, options.min_confidence

    def rewrite(lines: list[str]) -> list[str]:
        code = [fences.is_code(line) for line in lines]
        prose = [line for line, is_code in zip(lines, code, strict=True) if not is_code]
        if options.as_json:
            outputs = map(_json, model.explain(prose, to, force=force, min_confidence=least))
            lines = [_json(Explanation(line, line, 0, [], [])) for line in lines]
        else:
            outputs = map(str, model.transfer(prose, to, force=force, min_confidence=least))
        return [line if is_code else next(outputs) for line, is_code in zip(lines, code, strict=True)]

    return rewrite


def _as_tokens(folder: Path, options: Options) -> Rewrite:
    method = store.load(folder, options.beam, options.device)
    method.turn_dial(options.strength)
    method.style_number(options.to)

    def rewrite(lines: list[str]) -> list[str]:
        sentences = [like_corpus(line, method.vocabulary.index) for line in lines]
        proposed = method.propose(sentences, [options.to] * len(lines), alternatives=options.as_json)
        found = zip(sentences, proposed, strict=True)
        if options.as_json:
            return [_json(Explanation.of(*each, options.min_confidence)) for each in found]
        return [sure_output(sentence, proposals[0], options.min_confidence) for sentence, proposals in found]

    return rewrite


def _sentences(lines: Iterable[str], name: object) -> Iterator[str]:
    for number, line in enumerate(lines, 1):
        words = len(line.split())
        if words > MAX_WORDS:
            raise RestyleError(
                f"{name}, line {number}: {words} words, and the limit is {MAX_WORDS}. Split the line."
            )
        yield line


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
