"""What `restyle train` says about the model that it has made."""

import csv
from collections.abc import Mapping
from itertools import zip_longest
from pathlib import Path
from statistics import fmean

from restyle.storage.files import read_lines, read_record, read_rows
from restyle.storage.results import OUTPUT_COLUMNS

SHOWN = 4
# A G-score that is no more than this above the copy's is within the noise of a small test set.
LEAST_LEAD = 3


def _scores(run: Path) -> Mapping[str, str]:
    return next(csv.DictReader(read_lines(run / "scores.csv")))


def _samples(run: Path) -> list[str]:
    """The first test sentences of each direction, however they came out."""
    directions: dict[str, list[tuple[str, str, str]]] = {}
    for source, to, output in read_rows(run / "outputs.tsv", OUTPUT_COLUMNS):
        directions.setdefault(to, []).append((source, to, output))
    rows = [row for turn in zip_longest(*directions.values()) for row in turn if row][:SHOWN]
    lines = [line for source, to, output in rows for line in (f"  {source}", f"    to {to}: {output}")]
    return ["".join(filter(str.isprintable, line)) for line in lines]


def outcome(run: Path, copy: Path) -> list[str]:
    """`run` and `copy` are the folders of the model's results and of copying the input."""
    ours, theirs, record = _scores(run), _scores(copy), read_record(run / "run.json", "run")
    chosen = record["selection"]
    phases = chosen["phases"].values() if "phases" in chosen else [chosen]
    s_acc, self_bleu = (fmean(each[name] for each in phases) for name in ("dev_s_acc", "dev_self_bleu"))
    against = ""
    if ours.get("hbleu"):
        against = f" BLEU against their rewrites is {float(ours['hbleu']):.1f}"
        against += f", and a copy's {float(theirs['hbleu']):.1f}."
    lines = [
        f"Of the dev sentences, {s_acc:.1f}% get the wanted style, and self-BLEU is {self_bleu:.1f}.",
        f"Of the test sentences, {float(ours['s_acc']):.1f}% get the wanted style, and self-BLEU is "
        f"{float(ours['self_bleu']):.1f}.{against}",
        "Some of them, in the model's tokens:",
        *_samples(run),
    ]
    if not chosen["reached_threshold"]:
        lines.append(
            "Warning: this model missed its threshold. Training aims for the wanted style in "
            f"{record['settings']['selection']['threshold']:g}% of the dev sentences, and its best "
            f"checkpoint has {min(each['dev_s_acc'] for each in phases):.1f}%."
        )
    if float(ours["g_score"]) <= float(theirs["g_score"]) + LEAST_LEAD:
        lines.append(
            f"Warning: this model is no better than a copy of its input. Its G-score, which joins style and "
            f"content, is {float(ours['g_score']):.1f}, and a copy's {float(theirs['g_score']):.1f}. It may "
            "need more text, clearer styles, longer training or another method."
        )
    return lines
