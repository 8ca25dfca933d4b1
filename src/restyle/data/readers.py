"""One reader for each file format in the registry."""

import csv
import io
import json
import re
import tarfile
import zipfile
from collections.abc import Callable

from restyle.config.registry import Part, Recipe
from restyle.data.corpus import Corpus, Sentence
from restyle.data.reviews import sentences_of
from restyle.data.text import lower_tokens, squeeze, tokenise
from restyle.errors import RestyleError
from restyle.files import decode, split_lines

# Mean ratings reach ±4 for sentiment and ±3 for formality. Up to this, a sentence has no clear style.
MIN_RATING = 0.5


def read_text(part: Part) -> str:
    data, name = part.location.read_bytes(), part.location.name
    for member in part.members:
        try:
            data, name = _extract(data, name, member), member
        except (KeyError, tarfile.TarError, zipfile.BadZipFile) as error:
            raise RestyleError(f"{part.location}: cannot read {member} from it ({error}).") from error
    return decode(data, part.location, part.encoding)


def _extract(archive: bytes, name: str, member: str) -> bytes:
    if name.endswith((".zip", ".whl")):
        return zipfile.ZipFile(io.BytesIO(archive)).read(member)
    with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        if (file := tar.extractfile(member)) is None:
            raise KeyError("not a file")
        return file.read()


def _each_line(part: Part, expected: str, parse: Callable[[str], Sentence | None]) -> Corpus:
    corpus = []
    for number, line in enumerate(split_lines(read_text(part)), 1):
        try:
            sentence = parse(line) if line.strip() else None
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise RestyleError(f"{part.location}, line {number}: expected {expected}.") from error
        if sentence and sentence.text:
            corpus.append(sentence)
    return corpus


def _lines(part: Part, recipe: Recipe) -> Corpus:
    if (style := part.style) is None:
        raise RestyleError(f"{part.location}: a file of plain lines needs a `style` in the data set's entry.")
    clean = lower_tokens if part.reader == "raw-lines" else squeeze
    return _each_line(part, "a sentence", lambda line: Sentence(style, clean(line)))


def _scored_json(part: Part, recipe: Recipe) -> Corpus:
    styles = dict(enumerate(recipe.styles))

    def parse(line: str) -> Sentence:
        record = json.loads(line)
        # The DAST authors wrote rare words as "unk".
        return Sentence(
            styles[record["score"]], squeeze(re.sub(r"(?<!\S)unk(?!\S)", "<unk>", record["review"]))
        )

    return _each_line(part, "JSON with a `review` and a `score` of 0 or 1", parse)


def _rated(rating: str, text: str, recipe: Recipe) -> Sentence | None:
    return Sentence(recipe.styles[float(rating) > 0], text) if abs(float(rating)) > MIN_RATING else None


def _rated_formality(part: Part, recipe: Recipe) -> Corpus:
    def parse(line: str) -> Sentence | None:
        rating, _, _, text = line.split("\t", 3)
        return _rated(rating, lower_tokens(text), recipe)

    return _each_line(part, "a mean rating, the ratings, an id and a sentence, separated by tabs", parse)


def _rated_sentences(part: Part, recipe: Recipe) -> Corpus:
    def parse(line: str) -> Sentence | None:
        _, rating, text = line.split("\t", 2)
        return _rated(rating, tokenise(text.lower()), recipe)

    return _each_line(part, "an id, a rating and a sentence, separated by tabs", parse)


def _reviews(part: Part, recipe: Recipe) -> Corpus:
    rows = csv.DictReader(io.StringIO(read_text(part), newline=""))
    styles = {str(label): style for label, style in enumerate(recipe.styles)}
    try:
        reviews = [Sentence(styles[row["label"]], row["text"]) for row in rows if row["source"] == "imdb"]
    except (KeyError, csv.Error) as error:
        raise RestyleError(
            f"{part.location}, line {rows.line_num}: expected `text`, `label` (0 or 1) and `source`."
        ) from error
    return sentences_of(reviews, recipe.styles, recipe.max_words)


_READERS = {
    "lines": _lines,
    "raw-lines": _lines,
    "rated-formality": _rated_formality,
    "scored-json": _scored_json,
    "rated-sentences": _rated_sentences,
    "reviews": _reviews,
}


def read_parts(parts: tuple[Part, ...], recipe: Recipe) -> Corpus:
    return [sentence for part in parts for sentence in _READERS[part.reader](part, recipe)]
