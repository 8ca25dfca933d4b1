import sys
from pathlib import Path
from typing import Annotated

import typer

from restyle.errors import RestyleError
from restyle.files import decode, read_lines, split_lines

# Far above a sentence. A model that reads through one vector cannot give back a page.
MAX_WORDS = 1000


def transfer(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A run's model folder.")],
    to: Annotated[str, typer.Option(metavar="STYLE", help="The style to write in.")],
    file: Annotated[Path | None, typer.Argument(metavar="[FILE]", help="Default: standard input.")] = None,
    beam: Annotated[int | None, typer.Option(min=1, help="Width of the search. Default: the run's.")] = None,
) -> None:
    """Rewrite sentences, one a line, in another style. Outputs are tokenised, like the training text.

    Example: echo "the sound is great ." | restyle transfer results/starter/runs/RUN/model --to negative
    """
    from restyle.data.text import like_corpus
    from restyle.methods import store

    method = store.load(model)
    method.style_number(to)
    if beam:
        method.settings = method.settings.model_copy(update={"beam_width": beam})
    name = file if file and str(file) != "-" else "standard input"
    lines = read_lines(name) if isinstance(name, Path) else split_lines(decode(sys.stdin.buffer.read(), name))
    for number, line in enumerate(lines, 1):
        if (words := len(line.split())) > MAX_WORDS:
            raise RestyleError(
                f"{name}, line {number}: {words} words, and the limit is {MAX_WORDS}. Split the line."
            )
    outputs = method.transfer(
        [like_corpus(line, method.vocabulary.index) for line in lines], [to] * len(lines)
    )
    sys.stdout.buffer.write("".join(f"{output}\n" for output in outputs).encode())
