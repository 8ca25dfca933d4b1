"""From downloaded files to splits that share no sentence."""

import logging
from collections import Counter
from pathlib import Path

from restyle.config.registry import Recipe, Rewrites
from restyle.data.corpus import Corpus, Dataset, Sentence, opposite, require_both_styles, write_corpus
from restyle.data.readers import read_parts
from restyle.data.rewrites import align
from restyle.data.subsets import stratified_order
from restyle.data.text import identity, lower_tokens, tokenise_reference
from restyle.files import atomic, write_record

log = logging.getLogger(__name__)


def without(corpus: Corpus, held_out: Corpus) -> Corpus:
    banned = {identity(sentence.text) for sentence in held_out}
    return [sentence for sentence in corpus if identity(sentence.text) not in banned]


def prepare(recipe: Recipe, folder: Path) -> None:
    everything = read_parts(recipe.train, recipe)
    pool = [sentence for sentence in everything if len(sentence.text.split()) <= recipe.max_words]
    removed = {"too_long": len(everything) - len(pool)}

    held_out = {}
    for name, split in (("test", recipe.test), ("dev", recipe.dev)):
        if isinstance(split, int):
            pool = stratified_order(pool, recipe.seed)
            held_out[name], pool = pool[:split], pool[split:]
        else:
            held_out[name] = read_parts(split, recipe)
    test = held_out["test"]
    dev = without(held_out["dev"], test)
    train = without(pool, dev + test)
    removed |= {"test_in_dev": len(held_out["dev"]) - len(dev), "held_out_in_train": len(pool) - len(train)}

    splits = {"train": train, "dev": dev, "test": test}
    for name, corpus in splits.items():
        require_both_styles(corpus, recipe.styles, f"The {name} split of {recipe.name}")
    numbers = sorted({part.number for part in recipe.references})
    for index, number in enumerate(numbers):
        parts = [part for part in recipe.references if part.number == number]
        splits[f"references{index}"] = _references(parts, test, recipe.styles)
    _write(
        folder,
        splits,
        name=recipe.name,
        styles=recipe.styles,
        paper_size=recipe.paper_size,
        references=len(numbers),
        removed=removed,
    )


def prepare_source(source: Dataset, target: Dataset, folder: Path) -> None:
    """Copy a data set for use as a source, without the target's dev and test sentences."""
    splits = {name: source.split(name) for name in ("train", "dev", "test")}
    train = without(splits["train"], target.split("dev") + target.split("test"))
    removed = {"target_held_out_in_train": len(splits["train"]) - len(train)}
    require_both_styles(train, source.styles, f"The train split of {source.record['name']}")
    _write(folder, splits | {"train": train}, **source.record | {"references": 0, "removed": removed})


def _references(parts: list[Rewrites], test: Corpus, styles: tuple[str, str]) -> Corpus:
    def clean(reference: str, source: str) -> str:
        if any(part.reader == "raw-lines" for part in parts):
            return lower_tokens(reference)
        return tokenise_reference(reference, source) if any(part.raw for part in parts) else reference

    return [
        Sentence(opposite(style, styles), clean(reference, source))
        for (style, source), reference in zip(test, align(parts, test), strict=True)
    ]


def _write(folder: Path, splits: dict[str, Corpus], **record: object) -> None:
    sizes = {name: dict(Counter(sentence.style for sentence in corpus)) for name, corpus in splits.items()}
    with atomic(folder) as partial:
        for name, corpus in splits.items():
            write_corpus(partial / f"{name}.tsv", corpus)
        write_record(partial / "dataset.json", "dataset", record | {"sizes": sizes})
    log.info("%s: kept %s; removed %s", record["name"], sizes, record["removed"])
