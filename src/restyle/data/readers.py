"""Reading the registry's files: corpora in each format, references, and released outputs."""

import csv
import io
import json
import math
import re
import tarfile
import zipfile
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import TypeVar

from restyle.data.corpus import Corpus, Sentence
from restyle.data.registry import Part, Recipe, Rewrites
from restyle.data.reviews import labelled_pieces, sentences_of
from restyle.data.tokens import lower_tokens, squeeze, tokenise
from restyle.errors import RestyleError
from restyle.storage.files import decode, last_filled, split_lines

# Mean ratings reach ±4 for sentiment and ±3 for formality. Up to this, a sentence has no clear style.
MIN_RATING = 0.5

# A sentence with its style, or with its rating.
Labelled = TypeVar("Labelled", Sentence, tuple[float, str])

# Remains of markup, quotation and addresses. They are no one's style of writing.
_NOT_PROSE = re.compile(r"[<>@\[\]=_*|]|http|www\.")


def read_text(part: Part) -> str:
    data, name = part.location.read_bytes(), part.location.name
    for member in part.members:
        try:
            data, name = _extract(data, name, member), member
        except (KeyError, tarfile.TarError, zipfile.BadZipFile) as error:
            raise RestyleError(f"{part.location}: cannot read {member} from it ({error}).") from error
    return decode(data, part.location, part.encoding, "`encoding`")


def _extract(archive: bytes, name: str, member: str) -> bytes:
    if name.endswith((".zip", ".whl")):
        return zipfile.ZipFile(io.BytesIO(archive)).read(member)
    with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        if (file := tar.extractfile(member)) is None:
            raise KeyError("not a file")
        return file.read()


def numbered_lines(part: Part) -> list[tuple[int, str]]:
    """Read the lines that the part asks for, empty ones too, each with its line number."""
    lines = split_lines(read_text(part))
    first, last = part.lines or (1, len(lines))
    if part.lines and not first <= last <= len(lines):
        raise RestyleError(
            f"{part.location} has {len(lines)} lines, so lines {first} to {last} cannot be read."
        )
    return [
        (number, line.removeprefix(part.prefix)) for number, line in enumerate(lines[first - 1 : last], first)
    ]


def _each_line(part: Part, expected: str, parse: Callable[[str], Labelled | None]) -> list[Labelled]:
    corpus = []
    for number, line in numbered_lines(part):
        try:
            sentence = parse(line) if line.strip() else None
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise RestyleError(f"{part.location}, line {number}: expected {expected}.") from error
        if sentence and sentence[1]:
            corpus.append(sentence)
    return corpus


def _lines(part: Part, recipe: Recipe) -> Corpus:
    if (style := part.style) is None:
        raise RestyleError(f"{part.location}: a file of plain lines needs a `style` in the data set's entry.")
    return _each_line(part, "a sentence", lambda line: Sentence(style, _clean(line, part)))


def _clean(line: str, part: Part) -> str:
    return lower_tokens(line) if part.reader == "raw-lines" else squeeze(line)


def _scored_json(part: Part, recipe: Recipe) -> Corpus:
    styles = dict(enumerate(recipe.styles))

    def parse(line: str) -> Sentence:
        record = json.loads(line)
        text = record["review"]
        if not part.unk_is_word:
            text = re.sub(r"(?<!\S)unk(?!\S)", "<unk>", text)
        return Sentence(styles[record["score"]], squeeze(text))

    return _each_line(part, "JSON with a `review` and a `score` of 0 or 1", parse)


def _mail(part: Part, recipe: Recipe) -> Corpus:
    """Read the lines of tokenised mail that are prose. Without a style, a labeller gives them theirs."""
    lines = _lines(part.model_copy(update={"style": part.style or recipe.styles[0]}), recipe)
    return [sentence for sentence in lines if not _NOT_PROSE.search(sentence.text)]


def _rated(rating: float, text: str, recipe: Recipe) -> Sentence | None:
    return Sentence(recipe.styles[rating > 0], text) if abs(rating) > MIN_RATING else None


def read_ratings(part: Part) -> list[tuple[float, str]]:
    """Read each sentence of a file of Pavlick and Tetreault's, after its mean rating."""

    def parse(line: str) -> tuple[float, str]:
        rating, _, _, text = line.split("\t", 3)
        if not math.isfinite(float(rating)):
            raise ValueError(rating)
        return float(rating), lower_tokens(text)

    return _each_line(part, "a mean rating, the ratings, an id and a sentence, separated by tabs", parse)


def _rated_formality(part: Part, recipe: Recipe) -> Corpus:
    return list(filter(None, (_rated(rating, text, recipe) for rating, text in read_ratings(part))))


def _rated_sentences(part: Part, recipe: Recipe) -> Corpus:
    def parse(line: str) -> Sentence | None:
        _, rating, text = line.split("\t", 2)
        return _rated(float(rating), tokenise(text.lower()), recipe)

    return _each_line(part, "an id, a rating and a sentence, separated by tabs", parse)


def _reviews(part: Part, recipe: Recipe) -> Corpus:
    rows = csv.DictReader(io.StringIO(read_text(part), newline=""))
    styles = {str(label): style for label, style in enumerate(recipe.styles)}
    try:
        return [Sentence(styles[row["label"]], row["text"]) for row in rows if row["source"] == "imdb"]
    except (KeyError, csv.Error) as error:
        raise RestyleError(
            f"{part.location}, line {rows.line_num}: expected `text`, `label` (0 or 1) and `source`."
        ) from error


def _hotel_reviews(part: Part, recipe: Recipe) -> Corpus:
    """Read the reviews of one, two, four or five stars. Their other fields name people, and are not read."""
    text = ""

    def parse(line: str) -> Sentence | None:
        nonlocal text
        if line.startswith("<Content>"):
            text = line.removeprefix("<Content>")
        if line.startswith("<Overall>") and (stars := float(line.removeprefix("<Overall>"))) != 3:
            return Sentence(recipe.styles[stars > 3], text)
        return None

    return _each_line(part, "a number of stars after <Overall>", parse)


_READERS: dict[str, Callable[[Part, Recipe], Corpus]] = {
    "lines": _lines,
    "raw-lines": _lines,
    "rated-formality": _rated_formality,
    "mail": _mail,
    "scored-json": _scored_json,
    "rated-sentences": _rated_sentences,
    "reviews": _reviews,
    "review-pieces": lambda part, recipe: labelled_pieces(_reviews(part, recipe), recipe.styles),
    "hotel-reviews": _hotel_reviews,
}


class FileReader:
    """Reads the formats of the registry. The toolkit has a subclass that also reads a user's own files."""

    def sentences(self, part: Part, recipe: Recipe) -> Corpus:
        if part.own:
            raise RestyleError(f"{part.location} is a file of your own, so the stage import-corpus reads it.")
        return _READERS[part.reader](part, recipe)

    def parallel_lines(self, part: Part) -> list[str]:
        """Read one side of a parallel pool, with the empty lines that keep it aligned."""
        return [_clean(line, part) for _, line in numbered_lines(part)]

    def rewrite_lines(self, part: Rewrites) -> list[str]:
        """Read the lines of a file of references or outputs."""
        return [line for _, line in numbered_lines(part)]

    def cleaned(self, lines: list[str], sources: list[str], part: Rewrites) -> tuple[list[str], list[str]]:
        """Bring such lines to the form that is scored, and name the steps that this took."""
        return lines, []


REGISTRY_FILES = FileReader()


def read_parts(parts: tuple[Part, ...], recipe: Recipe, files: FileReader = REGISTRY_FILES) -> Corpus:
    corpus = []
    for reader, group in groupby(parts, lambda part: part.reader):
        found = [each for part in group for each in files.sentences(part, recipe)]
        corpus += (
            sentences_of(found, recipe.styles, recipe.max_words) if reader.endswith("reviews") else found
        )
    return corpus


def preparation(parts: Iterable[Part], cased: bool = False) -> str:
    """Name, for a signature, what reading these parts does to their text. It is empty if nothing is done."""
    for part in parts:
        if part.own and not part.own.tokenised:
            return "treebank" if cased else "treebank,lower"
        if part.reader == "raw-lines":
            return "nltk,lower"
    return ""


def read_pairs(recipe: Recipe, files: FileReader) -> Iterator[tuple[str, str]]:
    """Read the lines of a parallel pool, each in the first style and in the second."""
    sides = ([part for part in recipe.train if part.style == style] for style in recipe.styles)
    for parts in zip(*sides, strict=True):
        first, second = map(files.parallel_lines, parts)
        if min(len(first), len(second)) < max(last_filled(first), last_filled(second)):
            raise RestyleError(
                f"{parts[0].location} has {len(first)} lines, and its rewrites in {parts[1].location} "
                f"have {len(second)}."
            )
        yield from zip(first, second, strict=False)


def _key(source: str) -> str:
    # Released files differ from the test set in spacing, and in the direction of some quotes.
    return "".join(source.replace("``", "''").split())


def align(
    parts: Sequence[Rewrites],
    test: Corpus,
    steps: list[str] | None = None,
    files: FileReader = REGISTRY_FILES,
) -> list[str]:
    """Put references or outputs in test order. The steps taken to clean them are added to `steps`."""
    found: dict[int, str] = {}
    for part in parts:
        places = [index for index, sentence in enumerate(test) if part.style in (None, sentence.style)]
        lines = files.rewrite_lines(part)
        lines = [line for number, line in enumerate(lines, 1) if number not in part.surplus]
        for number in sorted(part.lacking):
            lines.insert(number - 1, "")
        lines = lines[: max(len(places), last_filled(lines))]
        if len(lines) != len(places):
            raise RestyleError(f"{part.location} has {len(lines)} lines for {len(places)} test sentences.")
        lines, taken = files.cleaned(lines, [test[index].text for index in places], part)
        if steps is not None:
            steps += taken
        if part.column is None:
            found.update(zip(places, lines, strict=True))
            continue
        waiting: dict[str, deque[int]] = defaultdict(deque)
        for index in places:
            waiting[_key(test[index].text)].append(index)
        for number, line in enumerate(lines, part.lines[0] if part.lines else 1):
            cells = line.split("\t")
            if len(cells) <= part.column:
                raise RestyleError(f"{part.location}, line {number}: expected {part.column + 1} columns.")
            if not waiting[_key(cells[0])]:
                raise RestyleError(f"{part.location}, line {number}: its source is not a test sentence.")
            found[waiting[_key(cells[0])].popleft()] = cells[part.column]
    if len(found) != len(test):
        names = ", ".join(str(part.location) for part in parts)
        raise RestyleError(f"{names}: only {len(found)} of the {len(test)} test sentences are covered.")
    return [squeeze(found[index]) for index in range(len(test))]


def reference_sets(parts: Sequence[Rewrites], test: Corpus) -> list[list[str]]:
    """Align each set of references, which the parts tell apart by their `number`."""
    numbers = sorted({part.number for part in parts})
    return [align([part for part in parts if part.number == number], test) for number in numbers]
