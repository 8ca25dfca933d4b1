"""Checking the lists of strings that a program hands in."""

from collections.abc import Iterable, Mapping
from typing import Any

from restyle.errors import RestyleError


class NoTextsError(RestyleError, TypeError):
    """It is both, since it is bad input and a wrong type."""


def strings(values: Iterable[Any], name: str, convert: bool = False) -> list[str]:
    """With `convert`, any value that is not missing counts as its string."""
    if isinstance(values, str | bytes):
        hint = " `references` is a list of such lists, one for each set." if "references" in name else ""
        raise NoTextsError(f"{name} is one string, but must be a list of texts. For one, write [text].{hint}")
    # Going through a table or a mapping would give the names of its columns.
    if isinstance(values, Mapping) or hasattr(values, "columns"):
        raise NoTextsError(
            f'{name} is a {type(values).__name__}. Give one of its columns, as in table["text"].'
        )
    found = list(values)
    for place, value in enumerate(found):
        # Only a missing number differs from itself.
        if not (isinstance(value, str) or (convert and value is not None and value == value)):
            raise NoTextsError(f"{name}[{place}] is {value!r}, but must be a string.")
    return [str(value) for value in found]
