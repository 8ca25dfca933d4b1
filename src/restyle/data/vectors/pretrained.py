"""Reading a user's word2vec or GloVe file."""

from collections.abc import Container, Iterator
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors
from gensim.utils import open as open_compressed
from numpy.typing import NDArray

from restyle.errors import RestyleError

Vector = NDArray[np.float32]


def read_pretrained(path: Path, size: int, wanted: Container[str]) -> dict[str, Vector]:
    """The vectors of the `wanted` words. Text is streamed, so a large file needs little memory."""
    found: dict[str, Vector] = {}
    for word, vector in (_binary if ".bin" in path.suffixes else _text)(path, size, wanted):
        found.setdefault(word, vector)
    if not found:
        raise RestyleError(f"{path} has a vector for no word of the training text.")
    return found


def _binary(path: Path, size: int, wanted: Container[str]) -> Iterator[tuple[str, Vector]]:
    try:
        vectors = KeyedVectors.load_word2vec_format(str(path), binary=True)
    except (ValueError, EOFError) as error:
        raise RestyleError(f"{path} is not a whole binary word2vec file ({error}).") from error
    if vectors.vector_size != size:
        raise RestyleError(f"{path} has vectors of {vectors.vector_size} numbers, but `size` is {size}.")
    return ((word, vectors[word]) for word in vectors.index_to_key if word in wanted)


def _text(path: Path, size: int, wanted: Container[str]) -> Iterator[tuple[str, Vector]]:
    first = True
    with open_compressed(str(path), "rb") as file:
        for number, line in enumerate(file, 1):
            cells = line.removeprefix(b"\xef\xbb\xbf").split()
            # word2vec starts with its number of words and their width. GloVe does not.
            if not cells or (first and len(cells) == 2 and b"".join(cells).isdigit()):
                continue
            # After the first, a longer line is a word with spaces in it, of which GloVe has a few.
            if len(cells) <= size or (first and len(cells) > size + 1):
                raise RestyleError(
                    f"{path}, line {number}: a word and {len(cells) - 1} numbers, but `size` is {size}."
                )
            first = False
            try:
                if (word := b" ".join(cells[:-size]).decode()) in wanted:
                    yield word, np.asarray_chkfinite([float(cell) for cell in cells[-size:]], np.float32)
            except ValueError as error:
                raise RestyleError(
                    f"{path}, line {number}: expected a word in UTF-8 and finite numbers ({error})."
                ) from error
