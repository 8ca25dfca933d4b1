"""Rewriting a file or a pipe, line for line, as `restyle transfer` does."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from pathlib import Path

from restyle.data.natural.streaming import Batcher, watched
from restyle.data.text import like_corpus
from restyle.decoding import open_user_file, user_lines
from restyle.errors import RestyleError
from restyle.methods import store
from restyle.model import CHUNK, Model

# Far above a sentence. A model that reads through one vector cannot give back a page.
MAX_WORDS = 1000


def rewrite_file(
    model: Path,
    to: str,
    file: Path | None,
    *,
    beam: int | None,
    strength: float | None,
    tokenised: bool,
    encoding: str,
) -> None:
    """Print the rewrites of a file's lines, or of those of standard input."""
    rewrite = (_as_tokens if tokenised else _as_written)(model, to, beam, strength)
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


def _as_written(
    folder: Path, to: str, beam: int | None, strength: float | None
) -> Callable[[list[str]], list[str]]:
    model = Model(folder, beam, strength)
    return lambda lines: model.transfer(lines, to)


def _as_tokens(
    folder: Path, to: str, beam: int | None, strength: float | None
) -> Callable[[list[str]], list[str]]:
    method = store.load(folder, beam)
    method.turn_dial(strength)
    method.style_number(to)
    known = method.vocabulary.index
    return lambda lines: method.transfer([like_corpus(line, known) for line in lines], [to] * len(lines))


def _sentences(lines: Iterable[str], name: object) -> Iterator[str]:
    for number, line in enumerate(lines, 1):
        words = len(line.split())
        if words > MAX_WORDS:
            raise RestyleError(
                f"{name}, line {number}: {words} words, and the limit is {MAX_WORDS}. Split the line."
            )
        yield line
