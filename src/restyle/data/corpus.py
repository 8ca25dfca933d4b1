"""Labelled sentences, and the folder that holds a prepared data set."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from restyle.data.privacy import shared_words, withheld, without_addresses
from restyle.errors import RestyleError
from restyle.storage.files import read_lines, read_record, read_rows, write_rows


class Sentence(NamedTuple):
    style: str
    text: str


Corpus = list[Sentence]

PAIRS, ONE_WAY_PAIRS, WRITTEN_PAIRS = "pairs.tsv", "one-way-pairs.tsv", "written-pairs.tsv"
ADDRESSES = "addresses.txt"


class Splits(NamedTuple):
    corpora: dict[str, Corpus]
    """Train, dev, test and each set of references."""
    pairs: list[tuple[str, str]]
    removed: dict[str, int]
    written: Sequence[tuple[str, str]] = ()
    """One-way pairs as they were written, in the order of `pairs`."""


def read_corpus(path: Path) -> Corpus:
    return [Sentence(*row) for row in read_rows(path, Sentence._fields)]


def write_corpus(path: Path, corpus: Iterable[Sentence]) -> None:
    write_rows(path, Sentence._fields, corpus)


def texts(corpus: Iterable[Sentence]) -> list[str]:
    return [sentence.text for sentence in corpus]


def lower(corpus: Corpus) -> Corpus:
    return [Sentence(style, text.lower()) for style, text in corpus]


def words_of(corpus: Corpus) -> set[str]:
    """In lower case."""
    return {word for _, text in corpus for word in text.lower().split()}


def opposite(style: str, styles: Sequence[str]) -> str:
    return styles[1 - styles.index(style)]


def require_both_styles(corpus: Corpus, styles: Sequence[str], what: str) -> None:
    if missing := set(styles) - {sentence.style for sentence in corpus}:
        raise RestyleError(f"{what} has no {' or '.join(sorted(missing))} sentence.")


@dataclass(frozen=True)
class Dataset:
    """A folder that `prepare` wrote."""

    folder: Path

    @property
    def record(self) -> dict[str, Any]:
        return read_record(self.folder / "dataset.json", "dataset")

    @property
    def styles(self) -> tuple[str, str]:
        first, second = self.record["styles"]
        return first, second

    @property
    def is_private(self) -> bool:
        """Whether it is a user's own corpus."""
        return self.record.get("private", False)

    @property
    def is_cased(self) -> bool:
        """Whether dev and test have their capitals, which the training split has not."""
        return self.record.get("cased", False)

    def for_training(self, corpus: Corpus) -> Corpus:
        """Some of its training sentences as a method may see them. Of a user's, what is private is masked."""
        if not self.is_private:
            return corpus
        mask, masked = self._mask(), self.without_addresses(corpus)
        allowed = shared_words(texts(masked), ((mask(text), mask(rewrite)) for text, rewrite in self.pairs()))
        return [Sentence(style, withheld(text, allowed)) for style, text in masked]

    def without_addresses(self, corpus: Corpus) -> Corpus:
        mask = self._mask()
        return [Sentence(style, mask(text)) for style, text in corpus]

    def _mask(self) -> Callable[[str], str]:
        path = self.folder / ADDRESSES
        return partial(without_addresses, addresses=set(read_lines(path) if path.is_file() else ()))

    def split(self, name: str) -> Corpus:
        return read_corpus(self.folder / f"{name}.tsv")

    def references(self) -> list[list[str]]:
        """Each set of references, in test order."""
        return [texts(self.split(f"references{index}")) for index in range(self.record["references"])]

    def pairs(self) -> list[tuple[str, str]]:
        """Training sentences of the first style with their rewrites, if the pool is parallel."""
        return self._pairs_in(PAIRS)

    def _pairs_in(self, name: str) -> list[tuple[str, str]]:
        path = self.folder / name
        return [(first, second) for first, second in read_rows(path, self.styles)] if path.is_file() else []

    def one_way_pairs(self) -> list[tuple[str, str]]:
        """The same in their own case, if the data set is made of pairs that go in one direction only."""
        return self._pairs_in(ONE_WAY_PAIRS)

    def written_pairs(self) -> dict[tuple[str, str], tuple[str, str]]:
        """Each of those as it was written, with its own spacing."""
        written = self._pairs_in(WRITTEN_PAIRS)
        return dict(zip(self.one_way_pairs(), written, strict=True)) if written else {}

    def dev_rewrites(self) -> dict[str, str]:
        """Of one-way pairs. Dev has their sentences, and then a rewrite of each in the same order."""
        dev = texts(self.split("dev")) if self.one_way_pairs() else []
        return dict(zip(dev[: len(dev) // 2], dev[len(dev) // 2 :], strict=True))

    def rewrites_within(self, subset: Corpus) -> list[tuple[Sentence, Sentence]]:
        """The pairs that lie wholly in the subset, in each direction that the data set has.

        They keep the rare words that the subset masks, from which a model learns to copy and to correct.
        """
        one_way, (first, second), is_private = self.one_way_pairs(), self.styles, self.is_private
        inside, words = Counter(text.lower() for _, text in subset), words_of(subset)
        # Masks can make sentences alike, so no more of them are taken than the subset has.
        taken: dict[str, set[str]] = defaultdict(set)
        pairs, mask = [], self._mask()
        for pair in one_way or self.pairs():
            text, rewrite = map(mask, pair) if is_private else pair
            key, other = (withheld(each, words).lower() for each in (text, rewrite))
            if other in inside and len(taken[key] | {pair[0].lower()}) <= inside[key]:
                taken[key].add(pair[0].lower())
                pairs.append((Sentence(first, text), Sentence(second, rewrite)))
        return pairs if one_way else pairs + [(wanted, given) for given, wanted in pairs]
