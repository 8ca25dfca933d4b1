"""What `restyle train` says about the model that it has made."""

import csv
from collections.abc import Mapping
from itertools import zip_longest
from pathlib import Path
from typing import Any

from restyle.storage.files import read_lines, read_record, read_rows
from restyle.storage.results import OUTPUT_COLUMNS

SHOWN = 4
# A model of use goes this share of the way from a copy's S-acc to 100, and keeps this self-BLEU.
LEAST_GAIN, LEAST_SELF_BLEU = 0.4, 30
# If the judge mistakes more of the real sentences than this, single words hardly carry the style.
MOST_MISTAKEN = 20
# A BLEU that is no more than this above the copy's is within the noise of a small dev set.
LEAST_LEAD = 2
WHAT_WORKS = (
    "Without pairs, training can change words and little else. What works for other styles is pairs "
    "(--pairs), or a large model as a teacher that makes them (--method prompted). "
    "See docs/how-to/teacher.md."
)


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


def _fault(dev: Mapping[str, float], has_pairs: bool) -> str:
    """Why dev shows that the model is of no use, if it does."""
    s_acc, copy = dev["s_acc"], dev["copy_s_acc"]
    if has_pairs and "hbleu" in dev:
        if dev["hbleu"] > dev["copy_hbleu"] + LEAST_LEAD:
            return ""
        return (
            f"It is no better than a copy of its input: its BLEU against the rewrites is {dev['hbleu']:.1f}, "
            f"and a copy's {dev['copy_hbleu']:.1f}."
        )
    if s_acc - copy < LEAST_GAIN * (100 - copy):
        return (
            f"It is little or no better than a copy of its input: {s_acc:.1f}% of its outputs have the "
            f"wanted style, and {copy:.1f}% of a copy's."
        )
    if dev["self_bleu"] < LEAST_SELF_BLEU and not has_pairs:
        return f"It loses most of a sentence: its self-BLEU is {dev['self_bleu']:.1f}."
    return ""


def warnings(record: Mapping[str, Any], has_pairs: bool, quick: bool) -> list[str]:
    """From a run's record. `has_pairs` says whether its method learnt from pairs."""
    dev, chosen, found = record["dev"], record["selection"], []
    # The rewrites are a better measure, and may well miss the threshold themselves.
    if not chosen["reached_threshold"] and not (has_pairs and "hbleu" in dev):
        phases = chosen["phases"].values() if "phases" in chosen else [chosen]
        found.append(
            "Warning: this model missed its threshold. Training aims for the wanted style in "
            f"{record['settings']['selection']['threshold']:g}% of the dev sentences, and its best "
            f"checkpoint has {min(each['dev_s_acc'] for each in phases):.1f}%."
        )
    if quick:
        found.append(
            "Warning: --quick gives a rough model. It may break most of the sentences that it changes, "
            "which no score here would show."
        )
    advice = "It needs more pairs, more consistent ones, or longer training." if has_pairs else WHAT_WORKS
    if fault := _fault(dev, has_pairs):
        found.append(f"Warning: on dev, this model is of no use. {fault} {advice}")
    elif dev["copy_s_acc"] > MOST_MISTAKEN and not has_pairs:
        found.append(
            f"Warning: the judge mistakes {dev['copy_s_acc']:.0f}% of the real dev sentences, so single "
            f"words hardly carry these styles. Expect broken sentences, whatever the scores. {advice}"
        )
    return found


def outcome(run: Path, copy: Path, has_pairs: bool, quick: bool) -> list[str]:
    """`run` and `copy` are the folders of the model's results and of copying the input."""
    ours, theirs, record = _scores(run), _scores(copy), read_record(run / "run.json", "run")
    dev, against = record["dev"], ""
    if ours.get("hbleu"):
        against = f" BLEU against their rewrites is {float(ours['hbleu']):.1f}"
        against += f", and a copy's {float(theirs['hbleu']):.1f}."
    return [
        f"Of the dev sentences, {dev['s_acc']:.1f}% get the wanted style, "
        f"and self-BLEU is {dev['self_bleu']:.1f}.",
        f"Of the test sentences, {float(ours['s_acc']):.1f}% get the wanted style, and self-BLEU is "
        f"{float(ours['self_bleu']):.1f}.{against}",
        "Some of them, in the model's tokens:",
        *_samples(run),
        *warnings(record, has_pairs, quick),
    ]
