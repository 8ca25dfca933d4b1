"""From downloaded files to splits that share no sentence."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import compress
from pathlib import Path
from typing import Any

from restyle.data.corpus import (
    ADDRESSES,
    ONE_WAY_PAIRS,
    PAIRS,
    WRITTEN_PAIRS,
    Corpus,
    Dataset,
    Sentence,
    Splits,
    lower,
    opposite,
    require_both_styles,
    texts,
    write_corpus,
)
from restyle.data.own import addresses
from restyle.data.paired import split_pairs
from restyle.data.profile import profile, report
from restyle.data.readers import preparation, read_pairs, read_parts
from restyle.data.registry import Recipe, Rewrites
from restyle.data.rewrites import align
from restyle.data.subsets import drawn_size, stratified_order
from restyle.storage.files import atomic, write_record, write_rows, write_text
from restyle.text.treebank import COMPLETED, identity, lower_tokens, tokenise_reference

log = logging.getLogger(__name__)


def without(corpus: Corpus, held_out: Corpus) -> Corpus:
    banned = {identity(sentence.text) for sentence in held_out}
    return [sentence for sentence in corpus if identity(sentence.text) not in banned]


def split(recipe: Recipe) -> Splits:
    """Read a data set, and refuse it if it cannot be used."""
    if recipe.one_way:
        return split_pairs(recipe)

    def short(sentence: Sentence) -> bool:
        return len(sentence.text.split()) <= recipe.max_words

    everything = read_parts(recipe.train, recipe)
    pool = list(filter(short, everything))
    removed = {"too_long": len(everything) - len(pool)}
    if recipe.distinct:
        pool = list(dict.fromkeys(pool))
        removed["repeated"] = len(everything) - removed["too_long"] - len(pool)

    files = ", ".join(dict.fromkeys(str(part.location) for part in recipe.train))
    too_long = removed["too_long"]
    lost = f", without {too_long:,} of over {recipe.max_words} tokens" if too_long else ""
    require_both_styles(pool, recipe.styles, f"The train split of {recipe.name} ({files}{lost})")

    held_out, whole = {}, len(pool)
    for name, given in (("test", recipe.test), ("dev", recipe.dev)):
        if isinstance(given, tuple):
            held_out[name] = read_parts(given, recipe)
        else:
            pool, size = stratified_order(pool, recipe.seed), drawn_size(given, whole)
            held_out[name], pool = pool[:size], pool[size:]
    test = held_out["test"]
    dev = without(held_out["dev"], test)
    train = without(pool, dev + test)
    removed |= {"test_in_dev": len(held_out["dev"]) - len(dev), "held_out_in_train": len(pool) - len(train)}

    splits = {"train": train, "dev": dev, "test": test}
    for index, number in enumerate(sorted({part.number for part in recipe.references})):
        parts = [part for part in recipe.references if part.number == number]
        splits[f"references{index}"] = _references(parts, test, recipe.styles)
    if recipe.short_only:
        for name in splits.keys() - {"train", "dev"}:
            splits[name] = list(compress(splits[name], map(short, test)))
        splits["dev"] = list(filter(short, dev))
    # A test set may have files of one style only, for a task with one direction.
    named = {part.style for part in recipe.test} if isinstance(recipe.test, tuple) else {None}
    tested = [style for style in recipe.styles if named & {style, None}]
    for name, styles in (("train", recipe.styles), ("dev", recipe.styles), ("test", tested or recipe.styles)):
        if not isinstance(given := getattr(recipe, name), tuple) or name == "train":
            origin = f"{len(splits[name]):,} of the {len(everything):,} sentences in {files}"
        else:
            origin = ", ".join(str(part.location) for part in given)
        require_both_styles(splits[name], styles, f"The {name} split of {recipe.name} ({origin})")
    pairs = list(read_pairs(recipe)) if recipe.parallel else []
    if long := sum(max(len(side.split()) for side in pair) > recipe.max_words for pair in pairs):
        removed["long_pairs"] = long
    return Splits(splits, pairs, removed)


def prepare(recipe: Recipe, folder: Path) -> None:
    splits, pairs, removed, written = split(recipe)
    own = [part for part in recipe.train if part.own]
    _write(
        folder,
        splits,
        pairs,
        written,
        addresses(own),
        name=recipe.name,
        styles=recipe.styles,
        paper_size=recipe.paper_size,
        references=sum(name.startswith("references") for name in splits),
        prepared=_preparation(recipe),
        removed=removed,
        profile=profile(
            splits["train"], lower(splits["dev"]) if recipe.cased else splits["dev"], recipe.styles
        ),
        **({"cased": True} if recipe.cased else {}),
        **({"private": True} if own else {}),
    )
    report(Dataset(folder).record, recipe.max_words)


def prepare_source(source: Dataset, target: Dataset, folder: Path) -> None:
    """Copy a data set for use as a source, without the target's dev and test sentences."""
    splits = {name: source.split(name) for name in ("train", "dev", "test")}
    train = without(splits["train"], target.split("dev") + target.split("test"))
    removed = {"target_held_out_in_train": len(splits["train"]) - len(train)}
    require_both_styles(train, source.styles, f"The train split of {source.record['name']}")
    record = source.record | {"references": 0, "removed": removed}
    masked = source.for_training(train)
    masks = dict(zip(texts(train), texts(masked), strict=True))
    pairs = [
        (masks[first], masks[second]) for first, second in source.pairs() if masks.keys() >= {first, second}
    ]
    _write(folder, splits | {"train": masked}, pairs, (), [], **record)
    log.info("%s: left out %d sentences of the target's dev and test", record["name"], *removed.values())


def _preparation(recipe: Recipe) -> dict[str, str]:
    """What was done to the text of the user's test files and of the references, for a score's signature."""
    tested = recipe.test if isinstance(recipe.test, tuple) else ()
    found = {"sources": preparation(tested), "references": preparation(recipe.references)}
    if recipe.one_way:
        found = dict.fromkeys(found, preparation(recipe.train, recipe.cased))
    if not found["references"] and any(part.raw for part in recipe.references):
        found["references"] = COMPLETED
    return {role: steps for role, steps in found.items() if steps}


def _references(parts: list[Rewrites], test: Corpus, styles: tuple[str, str]) -> Corpus:
    def clean(reference: str, source: str) -> str:
        if any(part.reader == "raw-lines" for part in parts):
            return lower_tokens(reference)
        return tokenise_reference(reference, source) if any(part.raw for part in parts) else reference

    return [
        Sentence(opposite(style, styles), clean(reference, source))
        for (style, source), reference in zip(test, align(parts, test), strict=True)
    ]


def _write(
    folder: Path,
    splits: dict[str, Corpus],
    pairs: Iterable[tuple[str, str]],
    written: Sequence[tuple[str, str]],
    private: list[str],
    /,
    **record: Any,
) -> None:
    """A pair is kept only if both its sentences are in the training split. `private` has its addresses."""
    train, pairs = set(texts(splits["train"])), list(pairs)
    # One-way pairs come in their own case, which the training split may not have kept.
    alike = [pair if train.issuperset(pair) else (pair[0].lower(), pair[1].lower()) for pair in pairs]
    kept = [pair for pair in (alike if written else pairs) if train.issuperset(pair)]
    sizes = {name: dict(Counter(sentence.style for sentence in corpus)) for name, corpus in splits.items()}
    with atomic(folder) as partial:
        for name, corpus in splits.items():
            write_corpus(partial / f"{name}.tsv", corpus)
        if kept:
            write_rows(partial / PAIRS, record["styles"], kept)
        if private:
            write_text(partial / ADDRESSES, "".join(f"{each}\n" for each in private))
        if written:
            write_rows(partial / ONE_WAY_PAIRS, record["styles"], pairs)
            write_rows(partial / WRITTEN_PAIRS, record["styles"], written)
        write_record(partial / "dataset.json", "dataset", record | {"sizes": sizes, "pairs": len(kept)})
