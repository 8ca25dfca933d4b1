"""What `restyle transfer` does with which kind of input."""

import sys
from contextlib import nullcontext
from pathlib import Path

from restyle.api.model import Request
from restyle.api.transfer.document import MARKDOWN_SUFFIXES, rewrite_document
from restyle.api.transfer.lines import rewrite_lines
from restyle.api.transfer.table import rewrite_table
from restyle.data.tables.formats import is_table
from restyle.errors import RestyleError
from restyle.methods import store
from restyle.storage.decoding import format_of
from restyle.storage.outputs import check_destination, user_output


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
    """Without a `file` it reads standard input, and without `out` it writes to standard output."""
    file = None if str(file) == "-" else file
    if column is None and file and is_table(file):
        raise RestyleError(f"{file} is a table. Name the column to rewrite with --column.")
    if column is None and out and is_table(out):
        raise RestyleError(f"--out: {out} would be a table, so the input must be one. Give --column.")
    if column is not None and (tokenised or request.alternatives):
        raise RestyleError("--column goes with neither --json nor --tokenised.")
    if out:
        check_destination("--out", out, [file] if file else [])
    method = store.load(model, beam, device, endpoint)
    method.turn_dial(request.strength)
    # A wrong style is refused before any input is waited for.
    method.style_number(request.to)
    with user_output(out) if out else nullcontext(sys.stdout.buffer) as stream:
        if column is not None:
            rewrite_table(method, file, encoding, column, request, stream, out)
        elif file and format_of(file) in MARKDOWN_SUFFIXES and not tokenised:
            rewrite_document(method, file, encoding, request, stream)
        else:
            rewrite_lines(method, file, encoding, request, tokenised, stream)
        stream.flush()
    if usage := method.usage():
        print(usage, file=sys.stderr)
