"""What a rewrite changed, and which changes it may not make.

A *fact* is a number, unit, address, bracket or emoji. A model reads facts, but may change only those that its
training pairs change.
"""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from itertools import count, takewhile
from typing import Self

import regex

from restyle.toolkit.text.alignment import Alignment
from restyle.toolkit.text.tokens import ADDRESS, UNSPACED, Token, in_tokens, tokens_of

_WORD = regex.compile(rf"{UNSPACED}|\w+(?:['\u2019]\w+)*|(?!\s)\X")

EMOTICON = r"(?:[:;=][-^']?(?:\)+|\(+|[DPpOo/|*\]])|<3+|\^_*\^|[-oO;T]_+[-oO;T]|\b[xX]D+)(?![\w/])"

_UNITS = """(?:sec(?:ond)?|min(?:ute)?|hour|hr|day|week|month|year|dollar|buck|cent|euro|pound|lb|mile|star)s?
    | percent | inch(?:es)? | feet | oz | [kmc][gml]"""

# Also the unit of any number, if that is a word.
NUMBER_WORD = regex.compile(
    rf"""\b(?: zero | two | three | four | five | six | seven | eight | nine | ten | eleven | twelve
    | twice | half | (?:thir|four|fif|six|seven|eigh|nine)teen | (?:twen|thir|for|fif|six|seven|eigh|nine)ty
    | (?:hundred|thousand|million|billion|dozen)s? | third | (?:four|fif|six|seven|eigh|nin|ten)th
    | (?<!\b(?:no|the|this|that|any|some|every|which|good|bad|great)\ ) one (?=[\ -](?!of\b|another\b)\w)
    )\b (?:\ (?:{_UNITS})\b)? | (?<=\d\ ?)(?:{_UNITS})\b""",
    regex.VERBOSE | regex.IGNORECASE,
)

_NUMBER = regex.compile(r"\d[\d.,:]*")

FACT = regex.compile(
    rf"\d | {ADDRESS} | \w[&+] | \p{{Extended_Pictographic}}"
    rf"| ^(?:``|''|[\p{{Ps}}\p{{Pe}}\p{{Pi}}\p{{Pf}}])$",
    regex.VERBOSE,
)

_UNIT = regex.compile(r"[-+%\p{Sc}\u00b0\u2212]")

# For each fact that may go, the words of which one must come in its place. If it has none, it may just go.
Exchanges = Mapping[str, Sequence[str]]

# The share of their letters that two spellings of a word have in common. Chosen on the dev set of RoCS-MT.
MIN_SPELLING_SIMILARITY = 0.6

# `SequenceMatcher` takes quadratic time, so it gets fewer words than this at once.
_MATCHED_AT_ONCE = 200

# So many equal words in a row show that two long texts are in step.
_IN_STEP = 3


@dataclass(frozen=True)
class Edit:
    """The replacement of `old`, which is `source[start:end]`, by `new`. Either may be empty."""

    start: int
    end: int
    old: str
    new: str


def _next_in_step(before: Sequence[str], after: Sequence[str], first: int, second: int) -> tuple[int, int]:
    """Find the nearest places, from these on, at which two texts go on with the same words."""
    ours: dict[tuple[str, ...], int] = {}
    theirs: dict[tuple[str, ...], int] = {}
    while first < len(before) or second < len(after):
        own, other = tuple(before[first : first + _IN_STEP]), tuple(after[second : second + _IN_STEP])
        ours.setdefault(own, first)
        theirs.setdefault(other, second)
        if shared := [
            (ours[run], theirs[run]) for run in (own, other) if run and run in ours and run in theirs
        ]:
            return min(shared, key=sum)
        first, second = first + 1, second + 1
    return len(before), len(after)


def _matches(
    before: Sequence[str], after: Sequence[str], first: int, second: int
) -> Iterator[tuple[int, int]]:
    """Yield the places of the words that two texts share, counted from `first` and `second`."""
    parts = max(len(before), len(after)) // _MATCHED_AT_ONCE + 1
    for part in range(parts):
        (start, end), (their_start, their_end) = (
            (part * len(words) // parts, (part + 1) * len(words) // parts) for words in (before, after)
        )
        matcher = SequenceMatcher(None, before[start:end], after[their_start:their_end], autojunk=False)
        for own, other, size in matcher.get_matching_blocks():
            yield from zip(
                range(first + start + own, first + start + own + size), count(second + their_start + other)
            )


def _shared_places(before: Sequence[str], after: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Yield the places of the words that two texts share. Long ones are matched only where they differ."""
    first = second = 0
    is_long = max(len(before), len(after)) >= _MATCHED_AT_ONCE
    while first < len(before) and second < len(after):
        end, their_end = _next_in_step(before, after, first, second) if is_long else (len(before), len(after))
        yield from _matches(before[first:end], after[second:their_end], first, second)
        first, second = end, their_end
        while first < len(before) and second < len(after) and before[first] == after[second]:
            yield first, second
            first, second = first + 1, second + 1


def _same_words(source: str, output: str) -> Iterator[tuple[tuple[int, int], tuple[int, int]]]:
    """Yield the spans of each shared word in the source and in the output, and then the ends of both."""
    before, after = list(_WORD.finditer(source)), list(_WORD.finditer(output))
    for first, second in _shared_places([each[0] for each in before], [each[0] for each in after]):
        yield before[first].span(), after[second].span()
    yield (len(source), len(source)), (len(output), len(output))


def _shared_space(first: str, second: str) -> int:
    """Measure the white space with which both strings begin."""
    pairs = zip(first, second, strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1] and pair[0].isspace(), pairs)))


def edits_between(source: str, output: str) -> list[Edit]:
    if source == output:
        return []
    edits, start, theirs = [], 0, 0
    for (end, next_start), (their_end, next_theirs) in _same_words(source, output):
        old, new = source[start:end], output[theirs:their_end]
        if old != new:
            left = _shared_space(old, new)
            right = _shared_space(old[left:][::-1], new[left:][::-1])
            edits.append(
                Edit(start + left, end - right, old[left : len(old) - right], new[left : len(new) - right])
            )
        start, theirs = next_start, next_theirs
    return edits


def with_edits(source: str, edits: Iterable[Edit]) -> str:
    parts, done = [], 0
    for edit in edits:
        parts += [source[done : edit.start], edit.new]
        done = edit.end
    return "".join(parts) + source[done:]


def amounts_in(tokens: Sequence[Token]) -> dict[int, list[int]]:
    """Map the place of each number to the places of that number and its signs and units."""
    numbers = [place for place, token in enumerate(tokens) if _NUMBER.fullmatch(token.form)]
    free = {place for place, token in enumerate(tokens) if _UNIT.fullmatch(token.form)}
    amounts = {}
    for place in numbers:
        touching = {each for each in free & {place - 1, place + 1} if not tokens[max(each, place)].gap}
        amounts[place], free = sorted({place, *touching}), free - touching
    return amounts


def facts(text: str) -> list[str]:
    """List the facts of a text in lower case, each kind in its order."""
    tokens = tokens_of(regex.sub(EMOTICON, " ", text))
    units = {place for places in amounts_in(tokens).values() for place in places}
    found = [token.form for place, token in enumerate(tokens) if place in units or FACT.search(token.form)]
    return [fact.lower() for fact in (*found, *NUMBER_WORD.findall(text), *regex.findall(EMOTICON, text))]


def with_number_words(source: str, output: str) -> str:
    """Undo the edits that touch a number in words, or write one."""
    spans = [found.span() for found in NUMBER_WORD.finditer(source)]
    if not spans and not NUMBER_WORD.search(output):
        return output
    kept = []
    for edit in edits_between(source, output):
        touches = any(edit.start < end and start < edit.end for start, end in spans)
        if not touches and not NUMBER_WORD.search(edit.new):
            kept.append(edit)
    return with_edits(source, kept)


def _words(text: str) -> Counter[str]:
    return Counter(regex.findall(r"\w+", text.lower()))


@dataclass(frozen=True)
class LearntChanges:
    """The facts that a corpus's pairs change, as from "gr8" to "great" or from "4" to "for"."""

    removed: Exchanges = field(default_factory=dict)
    added: Exchanges = field(default_factory=dict)
    """The facts that a rewrite may add, each with the words of which one must go in exchange."""
    only_respells: bool = False
    """Whether the pairs, where they change a rare word, mostly correct its spelling."""

    @classmethod
    def of(cls, pairs: Sequence[tuple[str, str]]) -> Self:
        return cls(_exchanges(pairs), _exchanges([(second, first) for first, second in pairs]))

    def allow(self, source: str, output: str) -> bool:
        """Tell whether the output has the facts of its source, in their order, but for such changes."""
        return _required_facts(source, output, self.removed) == _required_facts(output, source, self.added)

    def broken(self, source: str, output: str) -> list[str]:
        """List the facts that the output wrongly loses, or else those that it adds or moves."""
        old, new = _required_facts(source, output, self.removed), _required_facts(output, source, self.added)
        moved = [fact for fact, other in zip(old, new, strict=False) if fact != other]
        return list(Counter(old) - Counter(new)) or list(Counter(new) - Counter(old)) or moved

    def mended(self, source: str, output: str) -> str:
        """Undo the edits that change a fact as no pair does, and keep the others."""
        words = Alignment(source, output)
        output = words.without(
            edit for edit in words.edits if not self.allow(words.old(edit), words.new(edit))
        )
        if self.allow(source, output):
            return output
        # Brackets and quotation marks are no words. The words beside one that comes back are changed again.
        edits = [
            edit for edit in edits_between(source, output) if self.allow(source, with_edits(source, [edit]))
        ]
        words = Alignment(output, with_edits(source, edits))
        return words.without(words.edits)


def _required_facts(text: str, other: str, exchanges: Exchanges) -> list[str]:
    """List the text's facts, except those that the other text may lack."""
    found = facts(text)
    if exchanges:
        new = _words(other) - _words(text)
        for fact in (Counter(found) - Counter(facts(other))).elements():
            if fact in exchanges and (not exchanges[fact] or new.keys() & exchanges[fact]):
                found.remove(fact)
    return found


def _exchanges(pairs: Iterable[tuple[str, str]]) -> Exchanges:
    """Learn which facts may go, and for which words.

    One sentence may be a slip, so it takes two. A word must take the fact's place in a quarter of them.
    """
    sentences: dict[str, set[str]] = defaultdict(set)
    losses: dict[str, dict[str, Counter[str]]] = defaultdict(dict)
    for text, other in pairs:
        own = Counter(facts(text))
        for fact in own:
            sentences[fact].add(text)
        for fact in own - Counter(facts(other)):
            losses[fact][text] = _words(other) - _words(text)
    exchanges = {}
    for fact, lost in sorted(losses.items()):
        counts = Counter(word for new in lost.values() for word in new)
        words = sorted(word for word, count in counts.items() if count >= max(2, len(lost) / 4))
        if words or len(lost) >= max(2, len(sentences[fact]) / 2):
            exchanges[fact] = words
    return exchanges


def _respelt(edit: Edit, known: Container[str]) -> Iterator[bool]:
    """Tell for each unknown word of the edit whether it gets a similar spelling, or is spelt out."""
    new = regex.findall(r"\p{L}+", edit.new.lower().replace("'", ""))
    joined, initials = "".join(new), "".join(word[0] for word in new)
    for token in in_tokens(edit.old).lower().split():
        if token not in known and (word := "".join(filter(str.isalpha, token))):
            alike = any(SequenceMatcher(None, word, each).ratio() >= MIN_SPELLING_SIMILARITY for each in new)
            yield alike or word in joined or word in initials


def only_respells(pairs: Iterable[tuple[str, str]], known: Container[str]) -> bool:
    """Tell whether most of the unknown words that the pairs change are only respelt."""
    found = [
        each
        for text, rewrite in pairs
        for edit in edits_between(text.lower(), rewrite.lower())
        for each in _respelt(edit, known)
    ]
    return 2 * sum(found) > len(found)


def without_guesses(source: str, output: str, known: Container[str]) -> str:
    """Undo the edits that turn an unknown word into another word, at which a model only guesses."""
    return with_edits(source, [edit for edit in edits_between(source, output) if all(_respelt(edit, known))])
