"""The papers behind released outputs, in words and for BibTeX."""

from functools import cache

import yaml

from restyle.experiment.run import PUBLISHED
from restyle.installed import CONFIGS
from restyle.reporting.render import latex
from restyle.settings import Strict

BIBLIOGRAPHY = "restyle-systems"


class Paper(Strict):
    key: str
    systems: list[str]
    authors: list[str]
    title: str
    venue: str
    year: int | None = None

    def in_words(self) -> str:
        surnames = [author.split()[-1] for author in self.authors]
        names = f"{surnames[0]} et al." if len(surnames) > 2 else " and ".join(surnames)
        return f"{names} {self.year}" if self.year else names

    def as_bibtex(self) -> str:
        kind, place = ("inproceedings", "booktitle") if self.year else ("misc", "howpublished")
        fields = {
            "author": latex(" and ".join(self.authors)),
            # The inner braces keep its capitals.
            "title": f"{{{latex(self.title)}}}",
            place: latex(self.venue),
            "year": self.year,
        }
        lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
        return f"@{kind}{{{self.key},\n{lines}}}\n"


@cache
def papers() -> list[Paper]:
    """Their keys have a prefix, since BibTeX refuses one that the user's own file has too."""
    entries = yaml.safe_load((CONFIGS / "citations.yaml").read_bytes())
    return [Paper(key=f"restyle:{key}", **entry) for key, entry in entries.items()]


def papers_of(method: str) -> list[Paper]:
    return [paper for paper in papers() if method in (PUBLISHED + name for name in paper.systems)]


def bibliography() -> str:
    """LaTeX that writes the .bib file. It has all papers, so that every table of a document can share it."""
    entries = "".join(paper.as_bibtex() for paper in papers())
    return (
        f"% This writes {BIBLIOGRAPHY}.bib, unless that exists. Add {BIBLIOGRAPHY} to your \\bibliography.\n"
        f"\\begin{{filecontents*}}{{{BIBLIOGRAPHY}.bib}}\n{entries}\\end{{filecontents*}}\n"
    )
