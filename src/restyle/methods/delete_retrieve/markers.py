"""The phrases that mark a style, and a sentence without them."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence

from restyle.data.batches import Example
from restyle.text.symbols import UNKNOWN

LONGEST = 4

Marker = tuple[int, ...]


def find_markers(examples: Iterable[Example], salience: float, most: int) -> list[list[Marker]]:
    """Each style's phrases that are over `salience` times as common in it as in the other, best first."""
    counts: list[Counter[Marker]] = [Counter(), Counter()]
    for words, style, _ in examples:
        for size in range(1, LONGEST + 1):
            counts[style].update(zip(*(words[start:] for start in range(size)), strict=False))
    found = []
    for own, other in (counts, counts[::-1]):
        ratios = (((count + 1) / (other[phrase] + 1), phrase) for phrase, count in own.items())
        ranked = sorted(
            (-ratio, phrase) for ratio, phrase in ratios if ratio > salience and UNKNOWN not in phrase
        )
        found.append([phrase for _, phrase in ranked[:most]])
    return found


def delete(words: Sequence[int], markers: Container[Marker]) -> tuple[list[int], list[Marker]]:
    """The content, and the markers: at each word the longest that ends beyond the one before it."""
    content, found, covered = [], [], 0
    for start, word in enumerate(words):
        for end in range(min(start + LONGEST, len(words)), max(start, covered), -1):
            if (phrase := tuple(words[start:end])) in markers:
                found.append(phrase)
                covered = end
                break
        if start >= covered:
            content.append(word)
    return content, found


def neighbours(markers: Sequence[Marker]) -> dict[Marker, list[Marker]]:
    """For each marker, those with one word added, dropped or replaced. Single words are no neighbours."""
    near: dict[Marker, set[Marker]] = {marker: set() for marker in markers}
    gapped: dict[tuple[Marker, Marker], list[Marker]] = defaultdict(list)
    for marker in (each for each in markers if len(each) > 1):
        for place in range(len(marker)):
            before, after = marker[:place], marker[place + 1 :]
            gapped[before, after].append(marker)
            if before + after in near:
                near[marker].add(before + after)
                near[before + after].add(marker)
    for group in gapped.values():
        for marker in group:
            near[marker].update(group)
    return {marker: sorted(others - {marker}) for marker, others in near.items()}
