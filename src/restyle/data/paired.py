"""Splitting a table of sentences and their rewrites. A sentence and all its rewrites go to one split."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from restyle.data import own
from restyle.data.corpus import Corpus, Sentence, Splits
from restyle.data.registry import Part, Recipe
from restyle.data.subsets import drawn_size, stratified_order
from restyle.errors import RestyleError
from restyle.text.tokens import in_tokens
from restyle.text.treebank import identity, squeeze

# A test sentence's further rewrites are no references.
MAX_REFERENCES = 10
# A training, a dev and a test split need two sentences each.
MIN_SENTENCES = 6


class Group(NamedTuple):
    """In tokens, and in their own case."""

    sentence: str
    rewrites: list[str]


def _read(parts: Sequence[Part], removed: Counter[str]) -> list[Group]:
    """The first part is the column of the sentences, and each other one a column of rewrites."""
    clean = squeeze if parts[0].own and parts[0].own.tokenised else in_tokens
    groups: dict[str, Group] = {}
    for row in zip(*map(own.records, parts), strict=True):
        sentence, *cells = (clean(record.text) for record in row)
        if not (sentence and any(cells)):
            removed["incomplete"] += bool(sentence or any(cells))
            continue
        rewrites = groups.setdefault(sentence.lower(), Group(sentence, [])).rewrites
        for rewrite in filter(None, cells):
            if rewrite in rewrites:
                removed["repeated"] += 1
            else:
                rewrites.append(rewrite)
    return list(groups.values())


def _short(groups: list[Group], limit: int, removed: Counter[str]) -> list[Group]:
    kept = []
    for sentence, rewrites in groups:
        short = [each for each in rewrites if max(len(each.split()), len(sentence.split())) <= limit]
        removed["too_long"] += len(rewrites) - len(short) + (0 if short else 1)
        if len(short) < len(rewrites):
            removed["long_pairs"] += len(rewrites) - len(short)
        if short:
            kept.append(Group(sentence, short))
    return kept


def _without(groups: list[Group], held_out: list[Group]) -> list[Group]:
    """Without the pairs of which either side is held out."""
    banned = {identity(text) for sentence, rewrites in held_out for text in (sentence, *rewrites)}
    kept = [
        Group(sentence, [each for each in rewrites if identity(each) not in banned])
        for sentence, rewrites in groups
        if identity(sentence) not in banned
    ]
    return [group for group in kept if group.rewrites]


def _size(groups: list[Group]) -> int:
    return sum(1 + len(group.rewrites) for group in groups)


def split_pairs(recipe: Recipe) -> Splits:
    removed = Counter(too_long=0, repeated=0, incomplete=0)
    pool = _short(_read(recipe.train, removed), recipe.max_words, removed)
    if len(pool) < MIN_SENTENCES:
        raise RestyleError(
            f"{recipe.train[0].location} has {len(pool)} sentences with a rewrite, of up to "
            f"{recipe.max_words} tokens each, and at least {MIN_SENTENCES} are needed."
        )
    by_text = {group.sentence: group for group in pool}
    order = stratified_order([Sentence("", text) for text in by_text], recipe.seed)
    pool, held_out = [by_text[each.text] for each in order], {}
    for name, given in (("test", recipe.test), ("dev", recipe.dev)):
        if isinstance(given, tuple):
            held_out[name] = _read(given, removed)
        else:
            size = drawn_size(given, len(order))
            held_out[name], pool = pool[:size], pool[size:]
    test = held_out["test"]
    dev = _without(held_out["dev"], test)
    train = _without(pool, dev + test)
    removed["test_in_dev"] = _size(held_out["dev"]) - _size(dev)
    removed["held_out_in_train"] = _size(pool) - _size(train)
    for name, groups in (("train", train), ("dev", dev), ("test", test)):
        if not groups:
            raise RestyleError(f"The {name} split of {recipe.name} ({recipe.train[0].location}) has no pair.")
    pairs = [(sentence, rewrite) for sentence, rewrites in train for rewrite in rewrites]
    return Splits(_corpora(train, dev, test, recipe), pairs, dict(removed))


def _corpora(train: list[Group], dev: list[Group], test: list[Group], recipe: Recipe) -> dict[str, Corpus]:
    """Dev has both styles, for the judge. A sentence with fewer rewrites than others repeats its last."""
    (first, second), reading = recipe.styles, recipe.train[0].own

    def corpus(style: str, texts: list[str]) -> Corpus:
        return [Sentence(style, text if reading and reading.tokenised else text.lower()) for text in texts]

    def sentences(groups: list[Group]) -> Corpus:
        return corpus(first, [group.sentence for group in groups])

    rewrites = corpus(second, [each for group in train for each in group.rewrites])
    corpora = {
        "train": sentences(train) + list(dict.fromkeys(rewrites)),
        "dev": sentences(dev) + corpus(second, [group.rewrites[0] for group in dev]),
        "test": sentences(test),
    }
    for number in range(min(max(len(group.rewrites) for group in test), MAX_REFERENCES)):
        corpora[f"references{number}"] = corpus(second, [group.rewrites[: number + 1][-1] for group in test])
    return corpora
