"""Bringing a user's outputs into the order of a shipped test set."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Sequence

from restyle.api.score.inputs import Lines
from restyle.data.corpus import Corpus
from restyle.data.toolkits import Say, has_columns
from restyle.errors import RestyleError
from restyle.storage.files import last_filled
from restyle.text.treebank import identity

# Another order is taken only if the lines share this many times as much with their sources in it.
CLEARLY = 1.25


def in_test_order(outputs: Lines, test: Corpus, first: str | None, say: Say) -> Lines:
    """`first` is the style of the sources that the file starts with, if the user has said so."""
    name, lines = outputs.name, outputs.lines[: max(len(test), last_filled(outputs.lines))]
    if len(lines) != len(test):
        counts = " and then ".join(
            f"{count} {style}" for style, count in Counter(s.style for s in test).items()
        )
        raise RestyleError(f"{name} has {len(lines)} lines for {len(test)} test sentences ({counts}).")
    if has_columns(lines) and (placed := _by_source(lines, test)):
        return Lines(name, placed)
    styles = list(dict.fromkeys(sentence.style for sentence in test))
    orders = {style: _placed(lines, test, style) for style in styles}
    if first is not None:
        if first not in orders:
            raise RestyleError(f"--first: the test sentences are {' and '.join(styles)}, not '{first}'.")
        return Lines(name, orders[first])
    best = max(orders, key=lambda style: _overlap(orders[style], test))
    if _overlap(orders[best], test) <= CLEARLY * _overlap(lines, test):
        return Lines(name, lines)
    say(f"Note: {name} starts with the rewrites of the {best} sentences, and is scored in that order.")
    return Lines(name, orders[best])


def _placed(lines: Sequence[str], test: Corpus, first: str) -> list[str]:
    """In test order, from lines that have all the sentences of the style `first` before the others."""
    places = sorted(range(len(test)), key=lambda place: test[place].style != first)
    return [line for _, line in sorted(zip(places, lines, strict=True))]


def _by_source(lines: Sequence[str], test: Corpus) -> list[str] | None:
    """In test order, from lines that start with their source and a tab. None if they do not."""
    waiting: dict[str, deque[str]] = defaultdict(deque)
    for line in lines:
        waiting[identity(line.partition("\t")[0])].append(line)
    try:
        return [waiting[identity(sentence.text)].popleft() for sentence in test]
    except IndexError:
        return None


def _overlap(lines: Sequence[str], test: Corpus) -> int:
    """The words that the lines share with their sources."""
    return sum(len(_words(line) & _words(sentence.text)) for line, sentence in zip(lines, test, strict=True))


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))
