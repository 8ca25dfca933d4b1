import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from restyle.cli.options import Encoding
from restyle.decoding import open_user_file, user_lines
from restyle.errors import RestyleError
from restyle.natural.streaming import Batcher, watched

# Far above a sentence. A model that reads through one vector cannot give back a page.
MAX_WORDS = 1000


def transfer(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A model's folder.")],
    to: Annotated[str, typer.Option(metavar="STYLE", help="The style to write in.")],
    file: Annotated[Path | None, typer.Argument(metavar="[FILE]", help="Default: standard input.")] = None,
    beam: Annotated[int | None, typer.Option(min=1, help="Width of the search. Default: the run's.")] = None,
    tokenised: Annotated[
        bool, typer.Option("--tokenised", help="Give the model each line whole, and print its own tokens.")
    ] = False,
    encoding: Encoding = "utf-8",
    strength: Annotated[
        float | None,
        typer.Option(help="For the method restyle: above 1 changes more of a sentence, and below 1 less."),
    ] = None,
) -> None:
    """Rewrite ordinary text in another style, line for line.

    \b
    Example:
      echo "The sound is great." | restyle transfer my-model --to negative
    """
    # Before torch is imported. Its threads otherwise spin while they wait, which is slow on a busy machine.
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")
    from restyle.model import CHUNK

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
    from restyle.model import Model

    model = Model(folder, beam, strength)
    return lambda lines: model.transfer(lines, to)


def _as_tokens(
    folder: Path, to: str, beam: int | None, strength: float | None
) -> Callable[[list[str]], list[str]]:
    from restyle.data.text import like_corpus
    from restyle.methods import store

    method = store.load(folder, beam)
    method.turn_dial(strength)
    method.style_number(to)
    known = method.vocabulary.index
    return lambda lines: method.transfer([like_corpus(line, known) for line in lines], [to] * len(lines))


def _sentences(lines: Iterable[str], name: object) -> Iterator[str]:
    for number, line in enumerate(lines, 1):
        if (words := len(line.split())) > MAX_WORDS:
            raise RestyleError(
                f"{name}, line {number}: {words} words, and the limit is {MAX_WORDS}. Split the line."
            )
        yield line
