"""Each feature of the toolkit, timed as a command and from Python, on a small and a large input.

A command's time includes starting it. Python's is that of the call alone, with its imports and model loaded.
"""

import contextlib
import io
import logging
import os
import random
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path

import sacrebleu
import torch
from sacrebleu.significance import PairedTest

import restyle
from restyle.benchmarks import engine
from restyle.benchmarks.measure import CPU, alternate, seconds
from restyle.data.corpus import Dataset, stratified_order
from restyle.stages.outputs import requests
from restyle.storage.files import write_rows, write_text
from restyle.toolkit.methods.rewriter.writer import COMPILED, compiled_precision
from restyle.toolkit.text.detokenising import from_tokens

KEY = ("feature", "subject", "interface", "lines", "processor", "threads")

# The lines of a small corpus, since nothing is trained on one line, and the most that are scored or learnt.
SMALL_CORPUS, LARGE = 200, 20_000

# The most lines that are rewritten.
REWRITTEN = 500

# What takes longer than this is timed once.
SECONDS_WORTH_REPEATING = 15

Work = Callable[[], object]


@dataclass(frozen=True)
class Case:
    """One feature on one input. Each interface has restyle's work, and then any peer's."""

    feature: str
    subject: str
    lines: int
    python: Sequence[Work]
    command: Sequence[Work]
    peer: str = ""


# Makes cases, given a scratch folder for their files.
Cases = Callable[[Path], Iterable[Case]]


def _run(*arguments: object, given: Path | None = None) -> None:
    threads = {"OMP_NUM_THREADS": str(torch.get_num_threads())}
    with Path(given or os.devnull).open("rb") as stdin:
        command = [sys.executable, *map(str, arguments)]
        subprocess.run(command, stdin=stdin, capture_output=True, check=True, env=os.environ | threads)


def _restyle(*arguments: object) -> None:
    _run("-m", "restyle", *arguments)


def _saved(folder: Path, name: str, lines: Iterable[str]) -> Path:
    write_text(folder / name, "".join(f"{line}\n" for line in lines))
    return folder / name


def transfer_cases(subject: str, model: Path, target: Dataset, folder: Path) -> Iterator[Case]:
    """Rewrite a test sentence of median length, and many. A rewriter's peer is CTranslate2."""
    sources, styles = requests(target)
    to, loaded = styles[0], restyle.load(model)
    texts = [from_tokens(text) for text, style in zip(sources, styles, strict=True) if style == to][
        :REWRITTEN
    ]
    options = str(model / "writer"), to, compiled_precision(), str(torch.get_num_threads())
    theirs = engine.open_engine(*options) if (model / "writer" / COMPILED).is_dir() else None
    # CTranslate2 has set the threads of OpenMP, which PyTorch shares.
    torch.set_num_threads(int(options[-1]))
    for lines in ([sorted(texts, key=len)[len(texts) // 2]], texts):
        file = _saved(folder, "input.txt", lines)
        python: list[Work] = [partial(loaded.transfer, lines, to, force=True)]
        command: list[Work] = [partial(_restyle, "transfer", model, file, "--to", to, "--force")]
        if theirs:
            python.append(partial(theirs, lines))
            command.append(partial(_run, engine.__file__, *options, given=file))
        yield Case("transfer", subject, len(lines), python, command, "CTranslate2" if theirs else "")


def scoring_cases(target: Dataset, folder: Path) -> Iterator[Case]:
    """Score and compare made-up outputs of real sentences. sacrebleu computes the same BLEU and chrF."""
    rng, pool = random.Random(0), [from_tokens(text) for _, text in target.split("train")[:LARGE]]

    def changed(text: str) -> str:
        return " ".join(word if rng.random() > 0.2 else rng.choice(pool).split()[0] for word in text.split())

    for sources in (pool[:1], pool):
        references, first, second = ([changed(text) for text in sources] for _ in range(3))
        given, wanted, one, other = (
            _saved(folder, f"{number}.txt", lines)
            for number, lines in enumerate((sources, references, first, second))
        )
        options = "--sources", given, "--references", wanted
        for feature, ours, systems, files in (
            ("score", partial(restyle.score, first), [first], [one]),
            ("compare", partial(restyle.compare, [first, second]), [first, second], [one, other]),
        ):
            python = partial(ours, sources, [references]), partial(_sacrebleu, systems, sources, references)
            command = (
                partial(_restyle, feature, *files, *options),
                partial(_sacrebleu_command, files, given, wanted),
            )
            yield Case(feature, target.record["name"], len(sources), python, command, "sacrebleu")


def _sacrebleu_command(systems: Sequence[Path], sources: Path, references: Path) -> None:
    options = ["--format", "text", *(["--paired-bs"] if len(systems) > 1 else []), "--input", *systems]
    _run("-m", "sacrebleu", references, "--metrics", "bleu", "chrf", *options)
    _run("-m", "sacrebleu", sources, *options)


def _sacrebleu(systems: Sequence[list[str]], sources: list[str], references: list[str]) -> None:
    """Compute hBLEU, chrF and self-BLEU, and for several systems their paired bootstrap."""
    for kind, against in (
        (sacrebleu.BLEU, references),
        (sacrebleu.CHRF, references),
        (sacrebleu.BLEU, sources),
    ):
        if len(systems) == 1:
            kind().corpus_score(systems[0], [against])
        else:
            named: list[tuple[str, Sequence[str]]] = [
                (str(number), system) for number, system in enumerate(systems)
            ]
            PairedTest(named, {"": kind(references=[against])}, None, test_type="bs", n_samples=1000)()


def training_cases(labelled: Dataset | None, paired: Dataset | None, folder: Path) -> Iterator[Case]:
    """Train a judge on labelled sentences, and `replacements` on pairs, which takes no pretrained model."""
    outs, table = (folder / f"trained-{number}" for number in count()), folder / "corpus.tsv"
    if labelled:
        pool = stratified_order(labelled.split("train"), 0)[:LARGE]
        for rows in (pool[:SMALL_CORPUS], pool):
            labels, texts = [style for style, _ in rows], [from_tokens(text) for _, text in rows]
            write_rows(table, ("label", "text"), zip(labels, texts, strict=True))
            python = _into(outs, partial(restyle.train_judge, texts, labels))
            command = _into(outs, partial(_restyle, "judge", table, "--out"))
            yield Case("judge", labelled.record["name"], len(rows), [python], [command])
    if paired:
        written = list(paired.written_pairs().values())[:LARGE]
        for pairs in (written[:SMALL_CORPUS], written):
            write_rows(table, ("old", "new"), pairs)
            old, new = zip(*pairs, strict=True)
            python = _into(outs, partial(restyle.train, old, None, method="replacements", rewrites=new))
            flags = "--pairs", "old", "new", "--method", "replacements", "--out"
            command = _into(outs, partial(_restyle, "train", table, *flags))
            yield Case("train", f"replacements on {paired.record['name']}", len(pairs), [python], [command])


def _into(outs: Iterator[Path], work: Callable[[Path], object]) -> Work:
    return lambda: work(next(outs))


@contextlib.contextmanager
def _quiet() -> Iterator[None]:
    logging.disable(logging.WARNING)
    try:
        with contextlib.redirect_stderr(io.StringIO()):
            yield
    finally:
        logging.disable(logging.NOTSET)


def feature_rows(cases: Iterable[Cases], rounds: int) -> Iterator[dict[str, object]]:
    """Time each case through each interface, and give the median of the rounds."""
    with tempfile.TemporaryDirectory() as folder:
        for case in (case for make in cases for case in make(Path(folder))):
            for interface, works in (("python", case.python), ("command", case.command)):
                sides = [partial(seconds, work, CPU.device) for work in works]
                with _quiet():
                    times = alternate(sides, 1)
                    if sum(map(sum, times)) < SECONDS_WORTH_REPEATING:
                        times = alternate(sides, rounds)
                ours, *theirs = map(statistics.median, times)
                yield {
                    "feature": case.feature,
                    "subject": case.subject,
                    "interface": interface,
                    "lines": case.lines,
                    "restyle_seconds": f"{ours:.3g}",
                    "peer": case.peer,
                    "peer_seconds": f"{theirs[0]:.3g}" if theirs else "",
                    "ratio": f"{theirs[0] / ours:.3g}" if theirs else "",
                    "processor": CPU.describe()["processor"],
                    "threads": torch.get_num_threads(),
                }
