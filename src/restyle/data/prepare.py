"""Preparing a data set: from downloaded files to splits that share no sentence, and a report on them."""

import logging
from collections import Counter
from collections.abc import Mapping
from itertools import compress
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from restyle.data.corpus import (
    ONE_WAY_PAIRS,
    PAIRS,
    WRITTEN_PAIRS,
    Corpus,
    Dataset,
    Sentence,
    Splits,
    drawn_size,
    lower,
    opposite,
    require_both_styles,
    stratified_order,
    texts,
    write_corpus,
)
from restyle.data.labeller import describe, label
from restyle.data.readers import REGISTRY_FILES, FileReader, align, preparation, read_pairs, read_parts
from restyle.data.registry import Recipe, Rewrites
from restyle.data.tokens import COMPLETED, identity, lower_tokens, tokenise_reference
from restyle.settings import applying
from restyle.storage.files import atomic, write_record, write_rows

log = logging.getLogger(__name__)

# Below this accuracy of naive Bayes, a model gets little signal, and a judge's scores mean little.
MIN_ACCURACY = 65
# The percent of overlong sentences, or of unknown words, above which the user is warned.
LARGE_SHARE = 25


def without(corpus: Corpus, held_out: Corpus) -> Corpus:
    banned = {identity(sentence.text) for sentence in held_out}
    return [sentence for sentence in corpus if identity(sentence.text) not in banned]


def prepare(recipe: Recipe, folder: Path) -> None:
    write_dataset(recipe, split(recipe), folder)


def split(recipe: Recipe, files: FileReader = REGISTRY_FILES) -> Splits:
    """Read a data set into its splits, and refuse it if it cannot be used."""

    def short(sentence: Sentence) -> bool:
        return len(sentence.text.split()) <= recipe.max_words

    everything = read_parts(recipe.train, recipe, files)
    pool = list(filter(short, everything))
    removed = {"too_long": len(everything) - len(pool)}
    if recipe.distinct:
        pool = list(dict.fromkeys(pool))
        removed["repeated"] = len(everything) - removed["too_long"] - len(pool)
    agreement = None
    if recipe.labeller:
        labelled, agreement = label(pool, recipe.labeller, recipe.styles, recipe.max_words)
        pool, removed["unclear"] = labelled, len(pool) - len(labelled)

    paths = ", ".join(dict.fromkeys(str(part.location) for part in recipe.train))
    too_long = removed["too_long"]
    lost = f", without {too_long:,} of over {recipe.max_words} tokens" if too_long else ""
    require_both_styles(pool, recipe.styles, f"The train split of {recipe.name} ({paths}{lost})")

    held_out, whole = {}, len(pool)
    for name, given in (("test", recipe.test), ("dev", recipe.dev)):
        if isinstance(given, tuple):
            held_out[name] = read_parts(given, recipe, files)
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
        splits[f"references{index}"] = _references(parts, test, recipe.styles, files)
    if recipe.short_only:
        for name in splits.keys() - {"train", "dev"}:
            splits[name] = list(compress(splits[name], map(short, test)))
        splits["dev"] = list(filter(short, dev))
    # A test set may have files of one style only, for a task with one direction.
    named = {part.style for part in recipe.test} if isinstance(recipe.test, tuple) else {None}
    tested = [style for style in recipe.styles if named & {style, None}]
    for name, styles in (("train", recipe.styles), ("dev", recipe.styles), ("test", tested or recipe.styles)):
        if not isinstance(given := getattr(recipe, name), tuple) or name == "train":
            origin = f"{len(splits[name]):,} of the {len(everything):,} sentences in {paths}"
        else:
            origin = ", ".join(str(part.location) for part in given)
        require_both_styles(splits[name], styles, f"The {name} split of {recipe.name} ({origin})")
    pairs = list(read_pairs(recipe, files)) if recipe.parallel else []
    if long := sum(max(len(side.split()) for side in pair) > recipe.max_words for pair in pairs):
        removed["long_pairs"] = long
    return Splits(splits, pairs, removed, labeller=agreement)


def write_dataset(recipe: Recipe, found: Splits, folder: Path) -> None:
    """Write the plain files of a prepared data set, and tell the user what they hold."""
    splits = found.corpora
    dev = lower(splits["dev"]) if recipe.cased else splits["dev"]
    record = {
        "name": recipe.name,
        "styles": recipe.styles,
        "paper_size": recipe.paper_size,
        "references": sum(name.startswith("references") for name in splits),
        "prepared": _preparation(recipe),
        "removed": found.removed,
        "profile": profile(splits["train"], dev, recipe.styles),
        **({"labeller": found.labeller} if found.labeller else {}),
        **({"cased": True} if recipe.cased else {}),
        **({"private": True} if any(part.own for part in recipe.train) else {}),
    }
    _write(folder, found, record)
    _log_profile(Dataset(folder).record, recipe.max_words)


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
    _write(folder, Splits(splits | {"train": masked}, pairs, removed), record)
    log.info("%s: left out %d sentences of the target's dev and test", record["name"], *removed.values())


def _preparation(recipe: Recipe) -> dict[str, str]:
    """Name what was done to the text of the test files and of the references, for a score's signature."""
    tested = recipe.test if isinstance(recipe.test, tuple) else ()
    found = {"sources": preparation(tested), "references": preparation(recipe.references)}
    if recipe.one_way:
        found = dict.fromkeys(found, preparation(recipe.train, recipe.cased))
    if not found["references"] and any(part.raw for part in recipe.references):
        found["references"] = COMPLETED
    return {role: steps for role, steps in found.items() if steps}


def _references(parts: list[Rewrites], test: Corpus, styles: tuple[str, str], files: FileReader) -> Corpus:
    def clean(reference: str, source: str) -> str:
        if any(part.reader == "raw-lines" for part in parts):
            return lower_tokens(reference)
        return tokenise_reference(reference, source) if any(part.raw for part in parts) else reference

    return [
        Sentence(opposite(style, styles), clean(reference, source))
        for (style, source), reference in zip(test, align(parts, test, files=files), strict=True)
    ]


def _write(folder: Path, found: Splits, record: dict[str, Any]) -> None:
    """Write a data set's folder. A pair is kept only if both its sentences are in the training split."""
    splits, pairs, written = found.corpora, found.pairs, found.written
    train = set(texts(splits["train"]))
    # One-way pairs come in their own case, which the training split may not have kept.
    alike = [pair if train.issuperset(pair) else (pair[0].lower(), pair[1].lower()) for pair in pairs]
    kept = [pair for pair in (alike if written else pairs) if train.issuperset(pair)]
    sizes = {name: dict(Counter(sentence.style for sentence in corpus)) for name, corpus in splits.items()}
    with atomic(folder) as partial:
        for name, corpus in splits.items():
            write_corpus(partial / f"{name}.tsv", corpus)
        if kept:
            write_rows(partial / PAIRS, record["styles"], kept)
        if written:
            write_rows(partial / ONE_WAY_PAIRS, record["styles"], pairs)
            write_rows(partial / WRITTEN_PAIRS, record["styles"], written)
        write_record(partial / "dataset.json", "dataset", record | {"sizes": sizes, "pairs": len(kept)})


def told_apart(train: Corpus, dev: Corpus, styles: tuple[str, str]) -> float:
    """Measure naive Bayes's accuracy on dev, as the mean over both styles, so that guessing gives 50."""
    # Importing scikit-learn takes a second.
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.naive_bayes import MultinomialNB

    words = CountVectorizer(token_pattern=r"\S+", binary=True)
    classifier = MultinomialNB(fit_prior=False)
    classifier.fit(
        words.fit_transform(text for _, text in train), [styles.index(style) for style, _ in train]
    )
    signs = np.sign(classifier.predict_joint_log_proba(words.transform(text for _, text in dev)) @ [-1, 1])
    second = np.array([style == styles[1] for style, _ in dev])
    # A tie counts as half right.
    return float(50 + 25 * (signs[second].mean() - signs[~second].mean()))


def profile(train: Corpus, dev: Corpus, styles: tuple[str, str]) -> dict[str, float]:
    counts = Counter(word for _, text in train for word in text.split())
    distinct = set(train)
    return {
        "duplicates": len(train) - len(distinct),
        "in_both_styles": len(distinct) - len({text for _, text in distinct}),
        # A vocabulary leaves out the words that occur once.
        "unknown_words": round(100 * fmean(counts[word] < 2 for _, text in dev for word in text.split()), 1),
        "told_apart": round(told_apart(train, dev, styles), 1),
    }


def _log_profile(record: Mapping[str, Any], max_words: int) -> None:
    """Tell the user what they should know of a corpus before hours are spent on it."""
    name, sizes, removed, found = (record[key] for key in ("name", "sizes", "removed", "profile"))
    train, dev, test = (sum(sizes[split].values()) for split in ("train", "dev", "test"))
    balance = ", ".join(f"{sizes['train'][style] / train:.0%} {style}" for style in record["styles"])
    lines = [
        f"{train:,} sentences for training ({balance}), {dev:,} for dev and {test:,} for test",
        f"left out: {removed['too_long']:,} of over {max_words} tokens, "
        f"{removed.get('repeated', 0):,} duplicates, "
        f"and {removed['held_out_in_train'] + removed['test_in_dev']:,} that are in dev or test",
        f"in training: {found['duplicates']:,} duplicates, and {found['in_both_styles']:,} in both styles",
        f"unknown words in dev: {found['unknown_words']}%",
        f"counting words tells the styles apart in {found['told_apart']}% of dev, where guessing gives 50%",
    ]
    if labeller := record.get("labeller"):
        lines.append(f"{removed['unclear']:,} are left out as unclear. {describe(labeller)}")
    log.info("%s:\n%s", name, "\n".join(f"  {line}" for line in lines))
    warnings = {
        f"{removed.get('incomplete', 0):,} rows lack their sentence or its rewrite, and are left out": (
            removed.get("incomplete")
        ),
        f"{removed.get('long_pairs', 0):,} pairs have a side of over {max_words} tokens, and are left out. "
        "To keep them, raise `max_words` or --max-words": removed.get("long_pairs"),
        "its styles can hardly be told apart. Check the labels: models and scores will mean little": (
            found["told_apart"] < MIN_ACCURACY
        ),
        "many sentences are too long. Raise `max_words`, or set `cut_into_sentences`": (
            record.get("private")
            and 100 * removed["too_long"] > LARGE_SHARE * (removed["too_long"] + train + dev + test)
        ),
        "many words are unknown, and a model can only copy those. It needs more text": (
            found["unknown_words"] > LARGE_SHARE
        ),
    }
    for warning in applying(warnings):
        log.warning("Warning, %s: %s.", name, warning)
