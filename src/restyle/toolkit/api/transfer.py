"""`restyle transfer`: rewriting a pipe, a text file, a Markdown document or a table's column."""

import io
import json
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import asdict
from pathlib import Path
from tempfile import gettempdir
from typing import Any, BinaryIO, cast

from tqdm import tqdm

from restyle.errors import RestyleError
from restyle.methods import store
from restyle.methods.text import Proposal, TextMethod
from restyle.storage.files import format_of, is_like_formula, scratch_folder, split_lines, writing
from restyle.toolkit.api.lines import BATCH_CHARACTERS, LineRewriter, Outcome, Reason, in_batches
from restyle.toolkit.api.model import Explanation, Request, explained
from restyle.toolkit.files.formats import TABLE_SUFFIXES, is_table, open_table, write_as
from restyle.toolkit.files.table import Extended, Role, WholeRow, WholeTable, cell_text, column_key
from restyle.toolkit.files.text_files import (
    BYTE_ORDER_MARK,
    SHEET_SUFFIXES,
    UserLines,
    check_destination,
    check_length,
    is_same_file,
    open_user_file,
    user_lines,
    user_output,
)
from restyle.toolkit.text.documents import NestingError, OpenBlocks, in_whole_lines
from restyle.toolkit.text.tokens import like_corpus

# Far above a sentence. A model that reads through one vector cannot give back a page.
MAX_WORDS = 1000

# The progress is shown for so many texts, or after so many seconds.
LONG_FILE, SECONDS_WITHOUT_PROGRESS = 100, 2

MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdown", ".mkd", ".mdx", ".qmd", ".rmd")


def transfer_file(
    model: Path,
    file: Path | None,
    request: Request,
    *,
    column: str | None = None,
    out: Path | None = None,
    encoding: str = "utf-8",
    tokenised: bool = False,
    beam: int | None = None,
    device: str = "cpu",
    endpoint: str | None = None,
) -> None:
    """Rewrite `file` or standard input, by the kind of input that it is, into `out` or standard output."""
    file = None if str(file) == "-" else file
    if column is None and file and is_table(file):
        raise RestyleError(f"{file} is a table. Name the column to rewrite with --column.")
    if column is None and out and is_table(out):
        raise RestyleError(f"--out: {out} would be a table, so the input must be one. Give --column.")
    if column is not None and (tokenised or request.alternatives):
        raise RestyleError("--column goes with neither --json nor --tokenised.")
    if out:
        check_destination("--out", out, [model, file or sys.stdin])
    elif is_same_file(sys.stdout, file or sys.stdin):
        raise RestyleError(f"The output goes into {file or 'standard input'}, which is being read.")
    method = store.load(model, beam, device, {"endpoint": endpoint} if endpoint else {})
    method.turn_dial(request.strength)
    # A wrong style is refused before any input is waited for.
    method.style_number(request.to)
    # Outputs in a terminal show the progress themselves.
    is_shown = sys.stderr.isatty() and bool(out or not sys.stdout.isatty())
    with (
        writing("standard output"),
        user_output(out) if out else nullcontext(sys.stdout.buffer) as stream,
        tqdm(unit=" texts", delay=SECONDS_WITHOUT_PROGRESS, leave=False, disable=not is_shown) as bar,
    ):
        if column is not None:
            rewrite_table(method, file, encoding, column, request, stream, out, bar)
        elif file and format_of(file) in MARKDOWN_SUFFIXES and not tokenised:
            rewrite_document(method, file, encoding, request, stream, bar)
        else:
            rewrite_lines(method, file, encoding, request, tokenised, stream, bar)
        stream.flush()
    method.finish()
    if usage := method.usage():
        print(usage, file=sys.stderr)


def _expect(bar: "tqdm[Any]", texts: int) -> None:
    """Give the bar its total. For a long file it shows at once, since the first batch may take minutes."""
    bar.total = texts
    if texts >= LONG_FILE:
        bar.delay = 0
        bar.refresh()


class Batcher:
    """Collects lines, and has them answered once they reach a number of characters or when it is flushed."""

    def __init__(self, answer: Callable[[list[str]], None], characters: int) -> None:
        self._answer, self._characters = answer, characters
        self._lines: list[str] = []
        self._size = 0

    def add(self, line: str) -> None:
        self._lines.append(line)
        self._size += len(line) + 1
        if self._size >= self._characters:
            self.flush()

    def flush(self) -> None:
        lines, self._lines, self._size = self._lines, [], 0
        if lines:
            self._answer(lines)


class _Watched(io.RawIOBase):
    def __init__(self, stream: io.BufferedIOBase, before_waiting: Callable[[], None]) -> None:
        self._stream, self._before_waiting = stream, before_waiting

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._before_waiting()
        data = self._stream.read1(len(buffer))
        buffer[: len(data)] = data
        return len(data)


def watched(stream: BinaryIO, before_waiting: Callable[[], None]) -> BinaryIO:
    """Wrap a pipe or a terminal so that `before_waiting` is called before each read, which may block."""
    if stream.seekable():
        return stream
    return cast(BinaryIO, _Watched(cast(io.BufferedIOBase, stream), before_waiting))


def rewrite_lines(
    method: TextMethod[Any],
    path: Path | None,
    encoding: str,
    request: Request,
    tokenised: bool,
    out: BinaryIO,
    bar: "tqdm[Any]",
) -> None:
    """Rewrite a file or standard input line by line, and hold no answer back while waiting for more.

    With alternatives, each answer is a JSON object.
    """

    def answer(lines: list[str]) -> None:
        found = (
            _as_tokens(method, lines, request) if tokenised else _as_written(method, lines, request, blocks)
        )
        answers = (json.dumps(asdict(each)) if request.alternatives else each.output for each in found)
        out.write("".join(f"{each}\n" for each in answers).encode())
        out.flush()
        bar.update(len(lines))

    name, batcher = path or "standard input", Batcher(answer, BATCH_CHARACTERS)
    with open_user_file(path) if path else nullcontext(sys.stdin.buffer) as stream:
        is_file = path.is_file() if path else stream.seekable()
        if is_file and not bar.disable:
            _expect(bar, sum(1 for _ in _read_ahead(stream, encoding)))
        blocks = OpenBlocks(_read_ahead(stream, encoding) if is_file and not tokenised else None)
        lines = user_lines(watched(stream, batcher.flush), name, encoding, "--encoding")
        try:
            for line in _within_word_limit(lines, name) if tokenised else lines:
                batcher.add(line)
        except RestyleError:
            # The lines before a bad one still get their answers.
            batcher.flush()
            raise
    batcher.flush()
    blocks.require_closed(name)


def _read_ahead(file: BinaryIO, encoding: str) -> Iterator[str]:
    """Yield a file's lines up to any bad one, and then go back to where it was."""
    start = file.tell()
    # The reader of lines closes what it is given, so it gets a wrapper.
    wrapper = cast(BinaryIO, _Watched(cast(io.BufferedIOBase, file), lambda: None))
    with suppress(RestyleError):
        yield from user_lines(wrapper, "", encoding)
    file.seek(start)


def _as_written(
    method: TextMethod[Any], lines: list[str], request: Request, blocks: OpenBlocks
) -> list[Explanation]:
    code = [blocks.is_code(line) for line in lines]
    prose = iter(
        explained(method, (line for line, is_code in zip(lines, code, strict=True) if not is_code), request)
    )
    return [
        Explanation(line, line, 0, [], [], Reason.NO_PROSE) if is_code else next(prose)
        for line, is_code in zip(lines, code, strict=True)
    ]


def _as_tokens(method: TextMethod[Any], lines: list[str], request: Request) -> list[Explanation]:
    sentences = [like_corpus(line, method.vocabulary.index) for line in lines]
    proposed = method.propose(sentences, [request.to] * len(lines), request.alternatives)
    return [
        Explanation.of(sentence, Outcome(proposals, Reason.NO_REWRITE), request.min_confidence)
        for sentence, proposals in zip(sentences, proposed, strict=True)
    ]


def _within_word_limit(lines: Iterable[str], name: object) -> Iterator[str]:
    for number, line in enumerate(lines, 1):
        words = len(line.split())
        if words > MAX_WORDS:
            raise RestyleError(
                f"{name}, line {number}: {words} words, and the limit is {MAX_WORDS}. Split the line."
            )
        yield line


def rewrite_document(
    method: TextMethod[Any], path: Path, encoding: str, request: Request, out: BinaryIO, bar: "tqdm[Any]"
) -> None:
    """Rewrite a Markdown file. It keeps its lines, and all that is not prose keeps its bytes.

    With alternatives, it writes a JSON object for each line.
    """
    text = "".join(UserLines(path, encoding, "--encoding", keep_ends=True))
    rewriter = LineRewriter(method, request.to, request.force)
    if text.startswith(BYTE_ORDER_MARK) and not request.alternatives:
        out.write(BYTE_ORDER_MARK.encode())
    try:
        groups = [*in_whole_lines(rewriter.passages(text.removeprefix(BYTE_ORDER_MARK), markdown=True))]
    except NestingError as error:
        raise RestyleError(f"{path}, {error}") from error
    _expect(bar, len(groups))
    for batch in in_batches(groups, lambda group: sum(len(passage.plain) for passage in group)):
        for group, outcome in zip(batch, rewriter(batch, request.alternatives), strict=True):
            source = "".join(passage.restore(passage.plain) for passage in group)
            if request.alternatives:
                lines = _by_line(source, outcome, request.min_confidence)
                out.write("".join(f"{json.dumps(asdict(line))}\n" for line in lines).encode())
            else:
                out.write(Explanation.of(source, outcome, request.min_confidence).output.encode())
        bar.update(len(batch))


def _by_line(source: str, outcome: Outcome, min_confidence: float) -> Iterator[Explanation]:
    """Explain a paragraph line by line. Each changed line has the paragraph's confidence."""
    versions = [(split_lines(text), sure) for text, sure in outcome.proposals]
    # A line has nothing to change if it is the other lines that changed.
    reason = outcome.reason if outcome.proposals[0].text == source else Reason.NO_STYLE
    for number, line in enumerate(split_lines(source)):
        proposals = dict.fromkeys(
            Proposal(lines[number], 0 if lines[number] == line else sure) for lines, sure in versions
        )
        protected = [word for word in outcome.protected if word in line]
        yield Explanation.of(line, Outcome(list(proposals), reason, protected), min_confidence)


def rewrite_table(
    method: TextMethod[Any],
    path: Path | None,
    encoding: str,
    column: str,
    request: Request,
    out: BinaryIO,
    destination: Path | None,
    bar: "tqdm[Any]",
) -> None:
    """Rewrite one column into a new one, in the format that `destination` names, or else as CSV."""
    if destination and not is_table(destination):
        raise RestyleError(
            f"--out: the name of {destination} must end in one of {', '.join(TABLE_SUFFIXES)}."
        )
    if destination and format_of(destination) in SHEET_SUFFIXES and destination.suffix.lower() == ".gz":
        raise RestyleError(f"--out: {destination} is compressed already, so leave out the .gz.")
    name, shown = request.to.strip(), path or "standard input"
    with _as_a_file(path) as file:
        table = open_table(file, column, encoding, shown)
        if column_key(name) in map(column_key, table.header):
            raise RestyleError(
                f"{shown} has a column {name} already, and the new one would be called so. Rename it."
            )
        if not bar.disable:
            _expect(bar, sum(1 for _ in table.rows()))
        rows = _with_rewrites(table, method, request, shown, bar)
        suffix = format_of(destination) if destination else ".csv"
        if destination and suffix == format_of(file):
            table.write(rows, name, out)
        else:
            write_as(suffix, table, rows, name, out)


@contextmanager
def _as_a_file(path: Path | None) -> Iterator[Path]:
    """Yield the table's path. A pipe is copied to a file first, since a table is read several times."""
    if path and path.is_file():
        yield path
        return
    temporary = Path(gettempdir())
    with (
        scratch_folder(temporary) as folder,
        path.open("rb") if path else nullcontext(sys.stdin.buffer) as pipe,
    ):
        copy = folder / (path.name if path else "input.csv")
        with writing(temporary), copy.open("wb") as file:
            shutil.copyfileobj(pipe, file)
        yield copy


def _characters(row: WholeRow) -> int:
    return len(row.source) or sum(len(str(value)) for value in row.values)


def _with_rewrites(
    table: WholeTable, method: TextMethod[Any], request: Request, name: object, bar: "tqdm[Any]"
) -> Extended:
    for batch in in_batches(table.rows(), _characters):
        texts = [cell_text(row.wanted) if row.role == Role.DATA else "" for row in batch]
        for row, text in zip(batch, texts, strict=True):
            check_length(text, f"{name}, {table.unit} {row.number}")
        for row, found in zip(batch, explained(method, texts, request), strict=True):
            if row.role == Role.HEADER:
                yield row, request.to.strip()
            elif row.role == Role.OTHER or row.wanted is None:
                yield row, None
            else:
                # An edit must not make of a text what a spreadsheet would run.
                makes_formula = is_like_formula(found.output) and not is_like_formula(found.source)
                yield row, found.source if makes_formula else found.output
        bar.update(len(batch))
