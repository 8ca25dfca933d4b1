"""A comparison's intervals and paired tests, as JSON records and as a table."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from statistics import stdev
from typing import Any

import pandas as pd
import yaml

from restyle.errors import RestyleError
from restyle.experiment.run import COPY, PUBLISHED
from restyle.installed import CONFIGS
from restyle.metrics import intervals, metric
from restyle.metrics.scorer import metrics_in_order
from restyle.planning.tables import OWN_REFERENCES
from restyle.reporting.render import Cell, Cited, Marked, Table, latex
from restyle.settings import Strict
from restyle.toolkit.api.compare import Entry

BIBLIOGRAPHY = "restyle-systems"

SHOWN = ("success", "s_acc", "hbleu", "bleu_all_references", "chrf", "g_score", "self_bleu")

SIGNIFICANT = 0.05

_LEVEL = f"(p < {SIGNIFICANT}), without a correction for the number of tests."
NOTES = (
    "± half of the 95% interval, from a bootstrap of test sentences.",
    "* Differs from {first} in a paired bootstrap test " + _LEVEL,
)
SEED_NOTES = (
    "Means over seeds, ± half of the 95% interval. It covers the test sentences, and the seeds if a row has "
    "several.",
    "* Differs from {first} beyond the noise of test sentences and seeds " + _LEVEL,
    "In that test, a row without several seeds borrows the variance between seeds from the other rows.",
)

# Unless the user chooses, a table has so many published systems: the best in this metric.
BEST_FEW, RANKED_BY = 4, "g_score"

Record = dict[str, Any]


class Paper(Strict):
    """The paper behind some released outputs."""

    key: str
    systems: list[str]
    authors: list[str]
    title: str
    venue: str
    year: int
    volume: int | None = None
    """Only an article in a journal has one."""
    number: int | None = None
    pages: int | str | None = None
    doi: str | None = None

    def in_words(self) -> str:
        surnames = [author.split()[-1] for author in self.authors]
        names = f"{surnames[0]} et al." if len(surnames) > 2 else " and ".join(surnames)
        return f"{names} {self.year}"

    def as_bibtex(self) -> str:
        kind, place = ("article", "journal") if self.volume else ("inproceedings", "booktitle")
        fields = {
            "author": latex(" and ".join(self.authors)),
            # The inner braces keep its capitals.
            "title": f"{{{latex(self.title)}}}",
            place: latex(self.venue),
            **self.model_dump(include={"year", "volume", "number", "pages", "doi"}),
        }
        lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
        return f"@{kind}{{{self.key},\n{lines}}}\n"


@cache
def papers() -> list[Paper]:
    """Read the papers. Their keys get a prefix, since BibTeX refuses one that the user's file has too."""
    entries = yaml.safe_load((CONFIGS / "citations.yaml").read_bytes())
    return [Paper(key=f"restyle:{key}", **entry) for key, entry in entries.items()]


def papers_of(method: str) -> list[Paper]:
    return [paper for paper in papers() if method in (PUBLISHED + name for name in paper.systems)]


def bibliography() -> str:
    """Return LaTeX that writes the .bib file. It has all papers, so that a document's tables can share it."""
    entries = "".join(paper.as_bibtex() for paper in papers())
    return (
        f"% This writes {BIBLIOGRAPHY}.bib, unless that exists. Add {BIBLIOGRAPHY} to your \\bibliography.\n"
        f"\\begin{{filecontents*}}{{{BIBLIOGRAPHY}.bib}}\n{entries}\\end{{filecontents*}}\n"
    )


def records(entries: Sequence[Entry], names: Sequence[str]) -> list[Record]:
    """Make a flat record for each system. What is unknown is None, such as the first system's `_p`."""
    systems = [intervals.System("test", each.columns) for each in entries]
    found: list[Record] = []
    for entry, system in zip(entries, systems, strict=True):
        record: Record = {
            "system": entry.system,
            "label": entry.label,
            "citation": "; ".join(_citations(entry).values()) or None,
            "seeds": len(system.seeds),
        }
        for name in names:
            low = high = p_value = None
            if system.has(name):
                low, high = intervals.interval(name, system)
                if found and systems[0].has(name):
                    p_value = intervals.p_value(name, [systems[0], system], systems)
            record |= {
                name: entry.mean(name),
                f"{name}_sd": stdev(values) if len(values := entry.by_seed(name)) > 1 else None,
                f"{name}_low": low,
                f"{name}_high": high,
                f"{name}_p": p_value,
            }
        found.append(record | {"signature": entry.scores[0]["signature"]})
    return found


def check_metrics(names: Sequence[str]) -> None:
    for name in names:
        if name not in metrics_in_order():
            raise RestyleError(f"--metric: '{name}' is not one of {', '.join(metrics_in_order())}.")


def render(
    entries: Sequence[Entry], test_set: str | None, names: Sequence[str], form: str, is_chosen: bool
) -> str:
    """Format a comparison as `json`, `latex` or `text`.

    Without `names`, JSON has all metrics and a table has those in `SHOWN`. A table has only a few of the
    other systems, unless the user has chosen them.
    """
    if form == "json":
        return json.dumps(records(entries, names or metrics_in_order())) + "\n"
    shown = entries if is_chosen else _best_few(entries)
    names = names or [name for name in SHOWN if entries[0].by_seed(name)]
    table = _table(shown, test_set, names, form)
    if len(shown) < len(entries):
        note = f"The published systems are the {BEST_FEW} with the best {metric(RANKED_BY).label}."
        advice = f" --with all adds {len(entries) - len(shown)} more." if form == "text" else ""
        table = replace(table, notes=[note + advice, *table.notes])
    if form == "text":
        return table.as_text()
    return table.as_latex() + (bibliography() if any(map(_citations, shown)) else "")


def _best_few(entries: Sequence[Entry]) -> list[Entry]:
    """Keep the user's systems, the copy and the human rewrites, and then the best published systems."""
    published = [each for each in entries if each.competes and each.method.startswith(PUBLISHED)]
    published.sort(key=lambda each: -(each.mean(RANKED_BY) or 0))
    return [*(each for each in entries if not (each.method and each.competes)), *published[:BEST_FEW]]


def _citations(entry: Entry) -> dict[str, str]:
    return {paper.key: paper.in_words() for paper in papers_of(entry.method)}


def _table(entries: Sequence[Entry], test_set: str | None, names: Sequence[str], form: str) -> Table:
    found = records(entries, names)
    counts = ["Seeds"] if found[0]["seeds"] > 1 else []
    competing = [record for record, entry in zip(found, entries, strict=True) if entry.competes]
    best = {name: _best(name, competing) for name in names}
    cells: list[list[Cell]] = [
        [
            Cited(entry.label, cited) if (cited := _citations(entry)) else entry.label,
            *([str(record["seeds"]) if entry.competes else "–"] if counts else []),
            *(_cell(record, name, best[name] if entry.competes else None) for name in names),
        ]
        for record, entry in zip(found, entries, strict=True)
    ]
    notes = [
        *(note.format(first=entries[0].label) for note in (SEED_NOTES if counts else NOTES)),
        *(["Bold: the best system."] if form == "latex" else []),
        *dict.fromkeys(metric(name).note for name in names if metric(name).note),
    ]
    if any(not each.competes and each.system != COPY for each in entries):
        notes.append(OWN_REFERENCES)
    if form == "text":
        notes.append(f"Signature of the first: {found[0]['signature']}")
    return Table(
        title=f"Systems on the test set {test_set}" if test_set else "Systems on one test set",
        header=["System", *counts, *(metric(name).label for name in names)],
        cells=cells,
        numeric=[False] + [True] * len([*counts, *names]),
        notes=notes,
        values=pd.DataFrame(found),
        label=f"tab:{test_set or 'comparison'}",
    )


def _formatted(name: str, value: float) -> str:
    return f"{value:.{metric(name).decimals}f}"


def _best(name: str, competing: Sequence[Record]) -> str | None:
    """Return the best value as it is printed, so that all systems that look equal are bold."""
    values, better = [each[name] for each in competing if each[name] is not None], metric(name).better
    if not (values and better):
        return None
    return _formatted(name, max(values) if better == "higher" else min(values))


def _cell(record: Record, name: str, best: str | None) -> str | Marked:
    value, low, high, p_value = (record[name + end] for end in ("", "_low", "_high", "_p"))
    if value is None:
        return "–"
    words = [_formatted(name, value)]
    if low is not None:
        words += ["±", _formatted(name, (high - low) / 2)]
    if p_value is not None and p_value < SIGNIFICANT:
        words[-1] += "*"
    return Marked(words, [0] if words[0] == best else [])
