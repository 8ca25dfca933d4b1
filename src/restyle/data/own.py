"""Reading the files of a user's own corpus or outputs."""

import re
import unicodedata
from collections import Counter
from typing import NamedTuple

from restyle.config.registry import Part, Reading
from restyle.data.corpus import Corpus, Sentence
from restyle.data.tabular import Row, json_rows, table_rows
from restyle.data.text import squeeze
from restyle.data.tokens import in_tokens, sentences_in, tokens_of
from restyle.decoding import read_user_lines
from restyle.errors import RestyleError

JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
TABLE_SUFFIXES = (".csv", ".tsv", *JSON_SUFFIXES)


class Record(NamedTuple):
    line: int
    style: str | None
    """None if its label is ignored."""
    text: str


def label_key(label: str) -> str:
    """`Positive` is `positive `, and a column of numbers may hold 1.0 for 1."""
    return re.sub(r"^([+-]?\d+)[.,]0$", r"\1", squeeze(unicodedata.normalize("NFKC", label)).lower())


def _rows(part: Part, reading: Reading) -> list[Row]:
    path = part.location
    lines = read_user_lines(path, part.encoding, "`encoding` or --encoding")
    if not reading.columns:
        return [(number, [line]) for number, line in enumerate(lines, 1)]
    if path.suffix.lower() in JSON_SUFFIXES:
        return list(json_rows(lines, path, reading.columns))
    above, below = table_rows(lines, path, reading.columns)
    # Sorting a whole sheet moves the header in among the rows.
    labels = {label_key(cells[-1]) for _, cells in below if part.style is None} - {""}
    return [row for row in above if label_key(row[1][-1]) in labels] + below


def count_labels(part: Part) -> Counter[str]:
    return Counter(filter(None, (label_key(cells[-1]) for _, cells in _rows(part, part.own or Reading()))))


def records(part: Part) -> list[Record]:
    """One for each line of a text file, empty ones too, or for each row of a table."""
    reading = part.own or Reading()
    found = []
    for number, (text, *rest) in _rows(part, reading):
        style = part.style
        if reading.labels and (label := label_key(rest[0])) in reading.labels:
            style = reading.labels[label]
        elif reading.labels and text.strip():
            problem = f"the label '{rest[0].strip()[:40]}' is not" if label else "the label is empty, and not"
            raise RestyleError(
                f"{part.location}, line {number}: {problem} one of {', '.join(map(repr, reading.labels))}. "
                "Correct it, give it a style (`styles`, --style), or leave its rows out (`ignore`, --ignore)."
            )
        found.append(Record(number, style, text))
    return found


def clean(text: str, reading: Reading) -> str:
    return squeeze(text) if reading.tokenised else in_tokens(text).lower()


def sentences(part: Part) -> Corpus:
    reading = part.own or Reading()
    corpus = []
    for _, style, text in records(part):
        if style and text.strip():
            texts = [clean(text, reading)]
            if reading.cut:
                texts = [" ".join(token.form for token in each) for each in sentences_in(tokens_of(text))]
                texts = texts if reading.tokenised else [each.lower() for each in texts]
            corpus += [Sentence(style, each) for each in texts]
    return corpus
