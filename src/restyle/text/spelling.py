"""Telling a corrected spelling from another word. A model that corrects spelling only guesses at the rest."""

from collections.abc import Container, Iterable, Iterator
from difflib import SequenceMatcher

import regex

from restyle.text.edits import Edit, edits_between, with_edits
from restyle.text.tokens import in_tokens

# The share of their letters that two spellings of a word have in common. Chosen on the dev set of RoCS-MT.
ALIKE = 0.6


def _respelt(edit: Edit, known: Container[str]) -> Iterator[bool]:
    """For each unknown word that the edit takes, whether it writes the like, or spells out its initials."""
    new = regex.findall(r"\p{L}+", edit.new.lower().replace("'", ""))
    joined, initials = "".join(new), "".join(word[0] for word in new)
    for token in in_tokens(edit.old).lower().split():
        if token not in known and (word := "".join(filter(str.isalpha, token))):
            alike = any(SequenceMatcher(None, word, each).ratio() >= ALIKE for each in new)
            yield alike or word in joined or word in initials


def only_respells(pairs: Iterable[tuple[str, str]], known: Container[str]) -> bool:
    """Whether that holds for most of the unknown words that the pairs change, beyond their capitals."""
    found = [
        each
        for text, rewrite in pairs
        for edit in edits_between(text.lower(), rewrite.lower())
        for each in _respelt(edit, known)
    ]
    return 2 * sum(found) > len(found)


def without_guesses(source: str, output: str, known: Container[str]) -> str:
    """Without the edits that make something else of an unknown word."""
    return with_edits(source, [edit for edit in edits_between(source, output) if all(_respelt(edit, known))])
