"""Labelled sentences, the folder that holds a prepared data set, and its nested subsets."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

from restyle.data.tokens import SPECIALS, UNKNOWN, identity
from restyle.errors import RestyleError
from restyle.storage.files import read_record, read_rows, write_rows

PAIRS, ONE_WAY_PAIRS, WRITTEN_PAIRS = "pairs.tsv", "one-way-pairs.tsv", "written-pairs.tsv"
# In a user's own corpus: each training text that has an address or a long number, and the same with masks.
MASKS, MASK_COLUMNS = "masks.tsv", ("text", "masked")
MASK = SPECIALS[UNKNOWN]
# The most sentences of a dev or test split that is a tenth of the pool.
MAX_DRAWN = 1000
# The fewest and the most of one that is a twentieth. It is never more than a tenth.
FEW_DRAWN = 20, 200

Share = Literal["tenth", "twentieth"]


class Sentence(NamedTuple):
    style: str
    text: str


Corpus = list[Sentence]


class Splits(NamedTuple):
    corpora: dict[str, Corpus]
    """Train, dev, test and each set of references."""
    pairs: list[tuple[str, str]]
    removed: dict[str, int]
    written: Sequence[tuple[str, str]] = ()
    """One-way pairs as they were written, in the order of `pairs`."""
    labeller: dict[str, float] | None = None
    """How well the model that labelled the sentences agrees with people."""


def read_corpus(path: Path) -> Corpus:
    return [Sentence(*row) for row in read_rows(path, Sentence._fields)]


def write_corpus(path: Path, corpus: Iterable[Sentence]) -> None:
    write_rows(path, Sentence._fields, corpus)


def texts(corpus: Iterable[Sentence]) -> list[str]:
    return [sentence.text for sentence in corpus]


def lower(corpus: Corpus) -> Corpus:
    return [Sentence(style, text.lower()) for style, text in corpus]


def words_of(corpus: Corpus) -> set[str]:
    """Collect the corpus's distinct words, in lower case."""
    return {word for _, text in corpus for word in text.lower().split()}


def opposite(style: str, styles: Sequence[str]) -> str:
    return styles[1 - styles.index(style)]


def require_both_styles(corpus: Corpus, styles: Sequence[str], what: str) -> None:
    if missing := set(styles) - {sentence.style for sentence in corpus}:
        raise RestyleError(f"{what} has no {' or '.join(sorted(missing))} sentence.")


def withheld(text: str, allowed: Container[str]) -> str:
    """Mask each token whose lower case is not among the `allowed`."""
    return " ".join(token if token.lower() in allowed else MASK for token in text.split())


def shared_words(texts: Iterable[str], pairs: Iterable[tuple[str, str]]) -> set[str]:
    """Find the lower-case tokens that are in more than one sentence. A rewrite counts as its sentence."""
    origins = {identity(rewrite): identity(text) for text, rewrite in pairs}
    first: dict[str, str] = {}
    shared = set()
    for text in texts:
        origin = origins.get(identity(text), identity(text))
        shared |= {token for token in text.lower().split() if first.setdefault(token, origin) != origin}
    return shared


@dataclass(frozen=True)
class Dataset:
    """A prepared data set, read from the folder that `prepare` wrote."""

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
        """Return training sentences as a method may see them, with what is private to a user masked."""
        if not self.is_private:
            return corpus
        mask, masked = self._mask(), self.without_addresses(corpus)
        allowed = shared_words(texts(masked), ((mask(text), mask(rewrite)) for text, rewrite in self.pairs()))
        return [Sentence(style, withheld(text, allowed)) for style, text in masked]

    def without_addresses(self, corpus: Corpus) -> Corpus:
        mask = self._mask()
        return [Sentence(style, mask(text)) for style, text in corpus]

    def _mask(self) -> Callable[[str], str]:
        rows = read_rows(self.folder / MASKS, MASK_COLUMNS) if self.is_private else []
        masks = {row[0]: row[1] for row in rows}
        return lambda text: masks.get(text, text)

    def split(self, name: str) -> Corpus:
        return read_corpus(self.folder / f"{name}.tsv")

    def references(self) -> list[list[str]]:
        """Read each set of references, in test order."""
        return [texts(self.split(f"references{index}")) for index in range(self.record["references"])]

    def pairs(self) -> list[tuple[str, str]]:
        """Read the training sentences of the first style with their rewrites, if the pool is parallel."""
        return self._pairs_in(PAIRS)

    def _pairs_in(self, name: str) -> list[tuple[str, str]]:
        path = self.folder / name
        return [(first, second) for first, second in read_rows(path, self.styles)] if path.is_file() else []

    def one_way_pairs(self) -> list[tuple[str, str]]:
        """Read the pairs in their own case, if the data set's pairs go in one direction only."""
        return self._pairs_in(ONE_WAY_PAIRS)

    def written_pairs(self) -> dict[tuple[str, str], tuple[str, str]]:
        """Map each one-way pair to its form before tokenising."""
        written = self._pairs_in(WRITTEN_PAIRS)
        return dict(zip(self.one_way_pairs(), written, strict=True)) if written else {}

    def dev_rewrites(self) -> dict[str, str]:
        """Map dev sentences to their rewrites. With one-way pairs, dev's second half rewrites its first."""
        dev = texts(self.split("dev")) if self.one_way_pairs() else []
        return dict(zip(dev[: len(dev) // 2], dev[len(dev) // 2 :], strict=True))

    def rewrites_within(self, subset: Corpus) -> list[tuple[Sentence, Sentence]]:
        """Find the pairs that lie wholly in the subset, in each direction that the data set has.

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


def drawn_size(wanted: int | Share, pool: int) -> int:
    """Compute the size of a dev or test split that is drawn from a pool of `pool` sentences."""
    if isinstance(wanted, int):
        return wanted
    tenth, (fewest, most) = min(max(pool // 10, 2), MAX_DRAWN), FEW_DRAWN
    return tenth if wanted == "tenth" else min(max(pool // 20, fewest), most, tenth)


def shuffled_lines(count: int) -> list[int]:
    """Shuffle the line numbers below `count` by their hashes, which gives the same order everywhere."""
    return sorted(range(count), key=lambda line: hashlib.sha256(str(line).encode()).digest())


def stratified_order(corpus: Corpus, seed: int) -> Corpus:
    """Shuffle so that every prefix has the corpus's mix of styles, to within one sentence.

    The shuffle sorts by a hash, because libraries do not promise the same random stream in every version.
    """
    by_style = defaultdict(list)
    for index, sentence in enumerate(corpus):
        by_style[sentence.style].append((hashlib.sha256(f"{seed} {index}".encode()).digest(), sentence))
    placed = [
        ((rank + 0.5) / len(group), sentence)
        for group in by_style.values()
        for rank, (_, sentence) in enumerate(sorted(group))
    ]
    return [sentence for _, sentence in sorted(placed)]


def subset_size(dataset: Dataset, fraction: float, pool: int) -> int:
    """Count the sentences in a share of the paper's training set, capped by the size of the pool."""
    return min(round(fraction * (dataset.record["paper_size"] or pool)), pool)


def subset(dataset: Dataset, fraction: float, seed: int) -> Corpus:
    """Draw a share of the paper's training set, capped by the pool. Smaller shares lie within larger ones."""
    pool = dataset.split("train")
    chosen = stratified_order(pool, seed)[: subset_size(dataset, fraction, len(pool))]
    if pairs := dataset.one_way_pairs():
        chosen = _with_rewrites(pool, chosen, pairs, dataset.styles[0], seed)
    what = f"Fraction {fraction:g} of {dataset.record['name']} ({len(chosen)} sentences)"
    require_both_styles(chosen, dataset.styles, what)
    return dataset.for_training(chosen)


def _with_rewrites(
    pool: Corpus, chosen: Corpus, pairs: list[tuple[str, str]], first: str, seed: int
) -> Corpus:
    """Keep the chosen sentences of the first style and add their rewrites, so that no pair is parted."""
    given = {sentence for sentence in chosen if sentence.style == first}
    texts = {sentence.text.lower() for sentence in given}
    rewrites = {rewrite.lower() for text, rewrite in pairs if text.lower() in texts}
    order = stratified_order(pool, seed)
    return [
        each for each in order if each in given or (each.style != first and each.text.lower() in rewrites)
    ]
