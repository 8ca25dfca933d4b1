"""The model card: a README.md in Hugging Face's form. It quotes no sentence of the corpus."""

import re
import shlex
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from restyle.methods import registration
from restyle.methods.text import TextMethod
from restyle.networks.hub import PINNED, licence_of
from restyle.storage.files import write_text
from restyle.version import __version__

# A language counts if this share of so many texts of a corpus seems to be in it.
SAMPLE, LEAST_SHARE = 500, 0.05

SCORES = {
    "s_acc": "S-acc: percent in the wanted style",
    "self_bleu": "Self-BLEU: overlap with the input",
    "hbleu": "BLEU against the given rewrites",
}


class Training(NamedTuple):
    sentences: Mapping[str, int]
    """The number of training sentences in each style."""
    pairs: int
    source_sentences: int
    dev: Mapping[str, float]
    """Those of `SCORES` that it has, and each again after `copy_`."""


def _escaped(words: str) -> str:
    """Escape text, so that Markdown shows it as it is."""
    return re.sub(r"([\\`*_\[\]<>|&#~$!])", r"\\\1", " ".join(words.split()))


def _base_model(start: str) -> str:
    """Name a base model and its licence. A folder's path is private, so only its name is given."""
    name = start if PINNED.fullmatch(start) else f"the folder {Path(start).name}"
    return f"Base model: {_escaped(name)}. Its licence: {_escaped(licence_of(start) or 'see its own card')}."


def _data_and_scores(training: Training) -> list[str]:
    dev = training.dev
    rows = {name: (dev[key], dev[f"copy_{key}"]) for key, name in SCORES.items() if key in dev}
    judged = " A classifier of the same corpus judged the style." if "s_acc" in dev else ""
    return [
        _data(training),
        "",
        "| On dev | This model | A copy of the input |",
        "|---|--:|--:|",
        *(f"| {name} | {ours:.1f} | {copy:.1f} |" for name, (ours, copy) in rows.items()),
        "",
        f"Any checkpoint was chosen on dev too.{judged}",
    ]


def _data(training: Training) -> str:
    sizes = " and ".join(f"{size:,} {_escaped(style)}" for style, size in training.sentences.items())
    said = f"It had {sizes} sentences" if sizes else "It had no sentences of its own domain"
    said += f", which make {training.pairs:,} pairs" if training.pairs else ""
    return said + (f", and {training.source_sentences:,} of a source." if training.source_sentences else ".")


def write_card(name: str, method: TextMethod[Any], folder: Path, training: Training | None = None) -> None:
    starts, options = method.settings.base_models(), method.settings.private_options()
    header = {
        "library_name": "restyle",
        "tags": ["style-transfer", name],
        "language": list(method.languages),
        # Hugging Face takes several for a merge of their weights, so only the text below names them all.
        "base_model": [found[1] for start in starts[:1] if (found := PINNED.fullmatch(start))],
    }
    old, new = map(_escaped, method.styles)
    to = method.styles[1]
    flag = "".join(f" --{option} {option.upper()}" for option in options)
    argument = "".join(f", {option}={option.upper()}" for option in options)
    lines = [
        f"---\n{yaml.safe_dump({key: value for key, value in header.items() if value})}---",
        "",
        f"# Style transfer between {old} and {new}",
        "",
        f"restyle {__version__} made this model with the method `{name}` ({registration(name).label}).",
        *map(_base_model, starts),
        *filter(None, [_escaped(method.origin())]),
        "",
        "## Use",
        "",
        f"    restyle transfer FOLDER --to {shlex.quote(to)}{flag} < sentences.txt",
        "",
        "In Python:",
        "",
        f"    restyle.load(FOLDER{argument}).transfer(sentences, to={to!r})",
        "",
        "## Data and scores",
        "",
        *(_data_and_scores(training) if training else ["It had no corpus, and has no scores."]),
    ]
    write_text(folder / "README.md", "\n".join(lines) + "\n")


def languages_of(texts: Sequence[str]) -> list[str]:
    # Loading its model takes a second.
    import py3langid

    sample = texts[:: max(len(texts) // SAMPLE, 1)]
    counts = Counter(py3langid.classify(text)[0] for text in sample)
    # Short texts are often mistaken, but not all of them together.
    together = py3langid.classify(" ".join(sample))[0]
    return sorted({together, *(name for name, count in counts.items() if count >= LEAST_SHARE * len(sample))})
