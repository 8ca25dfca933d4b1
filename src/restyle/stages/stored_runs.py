"""Keeping a run in `results/reference/`, and taking it over from there.

An output is stored as word edits against its input, so that no corpus sentence is stored. For example, `=3 -1
+great =1` keeps three words, drops one, inserts "great" and keeps one.
"""

import csv
import hashlib
import io
import lzma
import shutil
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

from restyle.data.corpus import Dataset, subset_size
from restyle.errors import RestyleError
from restyle.metrics.scorer import columns_of
from restyle.stages.outputs import copy_history_and_confidence, read_outputs, requests, write_outputs
from restyle.storage.files import (
    KEPT_SENTENCES,
    SENTENCES,
    atomic,
    read_lines,
    read_record,
    write_record,
    write_text,
)


def changes(source: str, output: str) -> list[tuple[int, int, str]]:
    """List each span of the source's words that the output replaces, with the text that replaces it."""
    words = output.split()
    steps = SequenceMatcher(None, source.split(), words, autojunk=False).get_opcodes()
    return [
        (start, end, " ".join(words[first:last]))
        for kind, start, end, first, last in steps
        if kind != "equal"
    ]


def to_edits(source: str, output: str) -> str:
    edits, place = [], 0
    for start, end, written in changes(source, output):
        if start > place:
            edits.append(f"={start - place}")
        if end > start:
            edits.append(f"-{end - start}")
        edits += [f"+{word}" for word in written.split()]
        place = end
    if rest := len(source.split()) - place:
        edits.append(f"={rest}")
    return " ".join(edits)


def apply_edits(source: str, edits: str) -> str:
    """Rebuild an output. Raise ValueError unless the edits cover exactly the source's words."""
    words, output, place = source.split(), [], 0
    for edit in edits.split():
        kind, value = edit[0], edit[1:]
        if kind == "+" and value:
            output.append(value)
        elif kind in "=-" and value.isdecimal():
            output += words[place : place + int(value)] if kind == "=" else []
            place += int(value)
        else:
            raise ValueError(f"'{edit}' is not an edit")
    if place != len(words):
        raise ValueError(f"the edits cover {place} words of a sentence that has {len(words)}")
    return " ".join(output)


def _test_checksum(dataset: Dataset) -> str:
    lines = "".join(f"{to}\t{source}\n" for source, to in zip(*requests(dataset), strict=True))
    return hashlib.sha256(lines.encode()).hexdigest()


def keep(folder: Path, dataset: Dataset, kept: Path) -> None:
    """Store a run that was trained here. One that was taken over is stored already."""
    record = read_record(folder / "run.json", "run")
    if record["provenance"] != "trained":
        return
    pairs = zip(requests(dataset)[0], read_outputs(folder, dataset), strict=True)
    # They belong to the outputs that are being replaced. Any of the new ones are copied later.
    shutil.rmtree(kept.parents[1] / "predictions" / kept.name, ignore_errors=True)
    with atomic(kept) as partial:
        write_text(partial / "outputs.edits", "".join(f"{to_edits(*pair)}\n" for pair in pairs))
        write_record(partial / "run.json", "run", record | {"test_sha256": _test_checksum(dataset)})
        copy_history_and_confidence(folder, partial)


def kept_outputs(kept: Path, dataset: Dataset) -> list[str]:
    if read_record(kept / "run.json", "run").get("test_sha256") != _test_checksum(dataset):
        raise RestyleError(
            f"{kept} was made from another test set than {dataset.folder}. Run without take_over."
        )
    path, sources = kept / "outputs.edits", requests(dataset)[0]
    lines = read_lines(path)
    if len(lines) != len(sources):
        raise RestyleError(f"{path} has {len(lines)} lines for {len(sources)} test sentences.")
    outputs = []
    for number, (source, edits) in enumerate(zip(sources, lines, strict=True), 1):
        try:
            outputs.append(apply_edits(source, edits))
        except ValueError as error:
            raise RestyleError(f"{path}, line {number}: {error}.") from error
    return outputs


def take_over(kept: Path, dataset: Dataset, folder: Path) -> None:
    outputs, record = kept_outputs(kept, dataset), read_record(kept / "run.json", "run")
    del record["test_sha256"]
    if "corpora" not in record:
        _check_subset_size(kept, record, dataset)
    copy_history_and_confidence(kept, folder)
    write_outputs(folder, dataset, outputs, record | {"provenance": "taken-over"})


def _check_subset_size(kept: Path, record: dict[str, Any], dataset: Dataset) -> None:
    """Refuse a run that has no hash of its corpus, if that corpus is no longer of the same size."""
    if not record["train_sentences"] or dataset.one_way_pairs():
        return
    pool = sum(dataset.record["sizes"]["train"].values())
    size = subset_size(dataset, record["run"]["fraction"], pool)
    if size != record["train_sentences"]:
        raise RestyleError(
            f"{kept} learnt from {record['train_sentences']:,} sentences, and {dataset.folder} now gives "
            f"{size:,}. Run without take_over."
        )


def keep_sentences(folder: Path, metrics: list[str], kept: Path) -> None:
    """Store a row's scores for each sentence by these metrics, from which intervals can be drawn."""
    header, *rows = csv.reader(read_lines(folder / SENTENCES))
    wanted = {"to", "format_version", *(column for name in metrics for column in columns_of(name, header))}
    text = io.StringIO()
    table = (
        [cell for name, cell in zip(header, row, strict=True) if name in wanted] for row in (header, *rows)
    )
    csv.writer(text, lineterminator="\n").writerows(table)
    with atomic(kept / KEPT_SENTENCES) as partial:
        partial.write_bytes(lzma.compress(text.getvalue().encode()))


def write_reference(root: Path, files: list[Path], shown: dict[str, list[str]], reference: Path) -> None:
    """Store an experiment's runs with the metrics `shown` of each, and copy `scores.csv` and other files."""
    rows = csv.DictReader(read_lines(root / "scores.csv"))
    targets = {row["run"]: row["target"] for row in rows}
    if left_out := sorted({path.parent.name for path in reference.glob("runs/*/run.json")} - set(targets)):
        raise RestyleError(
            f"{reference} holds runs that these tables leave out: {', '.join(left_out)}. "
            "Add `--config take_over=true` to keep them, or delete their folders if they are outdated."
        )
    for name, target in targets.items():
        keep(root / "runs" / name, Dataset(root / "data" / target), reference / "runs" / name)
        keep_sentences(root / "runs" / name, shown[name], reference / "runs" / name)
    for path in files:
        copy(path, reference / path.relative_to(root))


def copy(origin: Path, destination: Path) -> None:
    """Copy a file, or a folder without the hidden files that Snakemake leaves in it."""
    with atomic(destination) as partial:
        if origin.is_dir():
            shutil.copytree(origin, partial, ignore=shutil.ignore_patterns(".*"), copy_function=shutil.copy)
        else:
            shutil.copyfile(origin, partial)
