import logging
import subprocess
import time
from collections.abc import Mapping
from pathlib import Path

import torch

from restyle.code import fingerprint
from restyle.config.run import Run, TrainingJob
from restyle.config.settings import AutoencoderSettings, MethodSettings
from restyle.data.batches import SOURCE, encode
from restyle.data.corpus import Dataset, read_corpus, texts
from restyle.data.subsets import stratified_order
from restyle.data.vocabulary import Vocabulary
from restyle.errors import RestyleError
from restyle.evaluation.judge import Judge
from restyle.evaluation.selection import selection
from restyle.files import atomic, write_record, write_rows
from restyle.methods import registration, store
from restyle.methods.base import Material
from restyle.methods.shared import read_shared
from restyle.training.checkpoint import Checkpoint, State, identity
from restyle.training.hardware import Hardware
from restyle.training.loop import train

log = logging.getLogger(__name__)


def train_run(
    job: TrainingJob,
    target: Dataset,
    subset: Path,
    judge: Judge,
    folder: Path,
    source: Dataset | None = None,
    warm_start: Path | None = None,
    classifiers: Mapping[str, Path] | None = None,
    device: str = "auto",
    threads: int | None = None,
) -> None:
    """Learn from the subset and the source alone, and write the model. The judge only picks a checkpoint."""
    commit, run = current_commit(), job.run
    settings = registration(run.method).settings.parse(job.settings, f"settings of {run.name}")
    classifiers = classifiers or {}
    _require_inputs(run, settings, source, warm_start, classifiers)
    hardware = Hardware.choose(device, settings.precision, threads)
    began = time.monotonic()
    seed, styles = run.seed or 0, target.styles
    if source and set(source.styles) != set(styles):
        raise RestyleError(
            f"The source {run.source} has styles {source.styles}, but {run.target} has {styles}."
        )

    own, other = read_corpus(subset), source.split("train") if source else []
    dev = stratified_order(target.split("dev"), 0)[: settings.selection.sentences]
    vocabulary = Vocabulary.build([texts(own), texts(other)], settings.vocabulary)
    log.info(
        "%s: %d target and %d source sentences, %d words", run.name, len(own), len(other), len(vocabulary)
    )
    torch.manual_seed(seed)
    method = store.build(run.method, settings, vocabulary, styles).to(hardware.device)
    judge.network.to(hardware.device)
    material = Material(
        target=encode(own, vocabulary, styles),
        source=encode(other, vocabulary, styles, SOURCE),
        dev=encode(dev, vocabulary, styles),
        selection=selection(method.transfer, dev, judge, settings.selection),
        seed=seed,
        warm_start=warm_start,
        classifiers=classifiers,
    )
    code = fingerprint(__name__, type(method).__module__)
    inputs = (subset, target.folder, source.folder if source else None, warm_start, *classifiers.values())
    checkpoint = Checkpoint(folder, identity(job, code, judge.fingerprint, hardware.bf16, inputs=inputs))
    prepared = time.monotonic() - began
    history = train(method, method.phases(material), hardware, seed, checkpoint)

    chosen = list(history.chosen.values())[-1]
    passed = chosen["dev_s_acc"] >= settings.selection.threshold
    if not passed:
        log.warning(
            "No checkpoint reached dev S-acc %g. Keeping the best S-acc.", settings.selection.threshold
        )
    shared = sum(read_shared("classifier", each)["seconds"] for each in classifiers.values())
    shared += read_shared("warm-start", warm_start)["seconds"] if warm_start else 0
    record = {
        "run": run.model_dump(),
        "provenance": "trained",
        "commit": commit,
        "train_sentences": len(own),
        "source_sentences": len(other),
        "train_seconds": round(prepared + history.seconds + shared, 1),
        "shared_seconds": round(shared, 1),
        "hardware": hardware.describe(),
        "selection": {"reached_threshold": passed, **chosen},
        "data": job.model_dump()["data"],
        "settings": settings.model_dump(mode="json"),
    }
    with atomic(folder) as partial:
        store.save(run.method, method, partial)
        write_record(partial / "run.json", "run", record)
        _write_history(history, partial / "history.tsv")
    checkpoint.discard()


def _require_inputs(
    run: Run,
    settings: MethodSettings,
    source: Dataset | None,
    warm_start: Path | None,
    classifiers: Mapping[str, Path],
) -> None:
    """A job that is started by hand must get just what its record will say that it had."""
    warm = isinstance(settings, AutoencoderSettings) and settings.warm_start.steps > 0
    options = {"source": (bool(run.source), source), "warm-start": (warm, warm_start)}
    for domain in ("target", "source"):
        options[f"{domain}-classifier"] = (
            domain in registration(run.method).classifiers,
            classifiers.get(domain),
        )
    for option, (needed, given) in options.items():
        if needed != (given is not None):
            raise RestyleError(
                f"With these settings, {run.name} {'needs' if needed else 'takes no'} --{option}."
            )


def current_commit() -> str:
    """Of this code's checkout, with `-dirty` if the code was changed. Empty outside a checkout."""

    def git(*arguments: str) -> str:
        return subprocess.check_output(["git", *arguments], cwd=package, text=True, stderr=subprocess.DEVNULL)

    package = Path(__file__).parents[1]
    try:
        git("ls-files", "--error-unmatch", "__init__.py")
        return git("rev-parse", "--short=12", "HEAD").strip() + ("-dirty" if git("status", "-s", ".") else "")
    except (OSError, subprocess.CalledProcessError):
        return ""


def _write_history(history: State, path: Path) -> None:
    columns = list(dict.fromkeys(column for row in history.rows for column in row))
    write_rows(path, columns, ([row.get(column, "") for column in columns] for row in history.rows))
