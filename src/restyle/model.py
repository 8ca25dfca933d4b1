"""A trained model, as `restyle.load` returns it."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from restyle.data.natural.lines import Rewriter
from restyle.decoding import MAX_CHARACTERS
from restyle.errors import RestyleError
from restyle.methods import store

# Lines are rewritten together until they have this many characters, which bounds the memory.
CHUNK = 50_000


def chunks(lines: Iterable[str], characters: int = CHUNK) -> Iterator[list[str]]:
    chunk, size = [], 0
    for line in lines:
        chunk.append(line)
        size += len(line) + 1
        if size >= characters:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


class Model:
    def __init__(self, folder: Path, beam: int | None = None, strength: float | None = None) -> None:
        self._method = store.load(folder, beam)
        self._method.turn_dial(strength)

    @property
    def styles(self) -> tuple[str, ...]:
        """The two values that `to` can have."""
        return self._method.styles

    def transfer(self, sentences: Iterable[str], to: str) -> list[str]:
        """Rewrite each text in the style `to`. A text is ordinary writing, of one sentence or several."""
        if isinstance(sentences, str):
            raise TypeError("transfer takes a list of texts. For one, write transfer([text], to=...)[0].")
        method, texts = self._method, list(sentences)
        method.style_number(to)
        for number, text in enumerate(texts, 1):
            if not isinstance(text, str):
                raise TypeError(f"Text {number} is {text!r}, which is no string.")
            if len(text) > MAX_CHARACTERS:
                raise RestyleError(f"Text {number} is over the limit of {MAX_CHARACTERS:,} characters.")
        rewrite = Rewriter(
            lambda asked: method.transfer(asked, [to] * len(asked)), method.vocabulary.index, method.longest
        )
        return [output for chunk in chunks(texts) for output in rewrite(chunk)]
