"""How many of some words a judge knows."""

from collections.abc import Container, Sequence

from restyle.text.tokens import is_word


def unknown_words(sentences: Sequence[str], known: Container[str]) -> tuple[int, int]:
    """How many of the sentences' words are not known, and how many words there are."""
    words = [word for sentence in sentences for word in sentence.lower().split() if is_word(word)]
    return sum(word not in known for word in words), len(words)
