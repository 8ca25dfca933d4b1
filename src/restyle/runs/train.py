import logging
import subprocess
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch

from restyle.code import fingerprint
from restyle.config.adaptation import DastCSettings
from restyle.config.run import Run, TrainingJob
from restyle.config.settings import AutoencoderSettings, MethodSettings
from restyle.data.corpus import Dataset, Sentence, read_corpus, texts
from restyle.data.vocabulary import Vocabulary
from restyle.errors import RestyleError
from restyle.evaluation.judge import Judge
from restyle.files import atomic, write_record, write_rows
from restyle.methods import SHARED_STAGES, registration, store
from restyle.methods.shared import Kind, read_shared
from restyle.results import HISTORY
from restyle.runs.material import material_for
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
    stages: Mapping[str, Path] | None = None,
) -> None:
    """Learn from the subset and the source alone, and write the model. The judge only picks a checkpoint."""
    commit, run = current_commit(), job.run
    settings = registration(run.method).settings.parse(job.settings, f"settings of {run.name}")
    classifiers, stages = classifiers or {}, stages or {}
    _require_inputs(run, settings, source, warm_start, classifiers, stages)
    hardware = Hardware.choose(device, settings.precision, threads)
    began = time.monotonic()
    seed, styles = run.seed or 0, target.styles
    paired = isinstance(settings, DastCSettings) and settings.pair_weight > 0
    if source and set(source.styles) != set(styles) and (paired or registration(run.method).source_styles):
        raise RestyleError(
            f"The source {run.source} has styles {source.styles}, but {run.target} has {styles}."
        )

    own = read_corpus(subset) if settings.learns_from("target") else []
    other = source.split("train") if source and settings.learns_from("source") else []
    pairs = _pairs(source) if source and paired else []
    vocabulary = Vocabulary.build([texts(own), texts(other)], settings.vocabulary)
    log.info(
        "%s: %d target and %d source sentences, %d words", run.name, len(own), len(other), len(vocabulary)
    )
    torch.manual_seed(seed)
    method = store.build(run.method, settings, vocabulary, styles).to(hardware.device)
    method.longest = max(len(text.split()) for text in texts(own or other))
    judge.network.to(hardware.device)
    given = {"warm_start": warm_start, "classifiers": classifiers, "stages": stages}
    material = material_for(method, own, other, target, judge, seed, pairs, **given)
    code = fingerprint(__name__, type(method).__module__, *settings.own_modules())
    inputs = [subset, target.folder, source.folder if source else None, warm_start]
    inputs += [*classifiers.values(), *stages.values()]
    checkpoint = Checkpoint(folder, identity(job, code, judge.fingerprint, hardware.bf16, inputs=inputs))
    prepared = time.monotonic() - began
    history = train(method, method.phases(material), hardware, seed, checkpoint)

    final = dict(list(history.chosen.items())[-method.final_phases :])
    passed = all(each["dev_s_acc"] >= settings.selection.threshold for each in final.values())
    chosen: dict[str, Any] = {"phases": final} if len(final) > 1 else next(iter(final.values()))
    if not passed:
        log.warning(
            "No checkpoint reached dev S-acc %g. Keeping the best S-acc.", settings.selection.threshold
        )
    starts = _starts(warm_start, classifiers, stages)
    shared = sum(each["seconds"] for each in starts.values())
    read = history.target_sentences_read + sum(
        each.get("target_sentences_read", 0) for each in starts.values()
    )
    levelled_off = all(phase in history.levelled_off for phase in final)
    record = {
        "run": run.model_dump(),
        "provenance": "trained",
        "commit": commit,
        "train_sentences": len(own),
        "source_sentences": len(other),
        # A plug-in may draw batches of its own kind, which cannot be counted.
        "target_sentences_read": None if own and not read else read,
        "shared_jobs": {name: each["sha256"] for name, each in starts.items()},
        "train_seconds": round(prepared + history.seconds + shared, 1),
        "shared_seconds": round(shared, 1),
        "hardware": hardware.describe(),
        "selection": {"reached_threshold": passed, "levelled_off": levelled_off, **chosen},
        "data": job.model_dump()["data"],
        "settings": settings.model_dump(mode="json"),
    }
    with atomic(folder) as partial:
        store.save(run.method, method, partial)
        write_record(partial / "run.json", "run", record)
        _write_history(history, partial / HISTORY)
    checkpoint.discard()


def _starts(
    warm_start: Path | None, classifiers: Mapping[str, Path], stages: Mapping[str, Path]
) -> dict[str, dict[str, Any]]:
    """The record of each shared job that the run started from, with a hash of its weights."""
    jobs: dict[str, tuple[Kind, Path]] = {"warm start": ("warm-start", warm_start)} if warm_start else {}
    jobs |= {f"{domain} classifier": ("classifier", folder) for domain, folder in classifiers.items()}
    jobs |= {stage: (stage, stages[stage]) for stage in SHARED_STAGES if stage in stages}
    return {
        name: read_shared(kind, folder)
        | {"sha256": identity(inputs=sorted(folder.glob("*.safetensors")))[:16]}
        for name, (kind, folder) in jobs.items()
    }


def _pairs(source: Dataset) -> list[tuple[Sentence, Sentence]]:
    first, second = source.styles
    if not (pairs := source.pairs()):
        raise RestyleError(f"`pair_weight` needs a parallel source, and {source.folder} has no pairs.")
    return [(Sentence(first, given), Sentence(second, wanted)) for given, wanted in pairs]


def _require_inputs(
    run: Run,
    settings: MethodSettings,
    source: Dataset | None,
    warm_start: Path | None,
    classifiers: Mapping[str, Path],
    stages: Mapping[str, Path],
) -> None:
    """A job that is started by hand must get just what its record will say that it had."""
    warm = isinstance(settings, AutoencoderSettings) and settings.warm_start.steps > 0
    options = {"source": (bool(run.source), source), "warm-start": (warm, warm_start)}
    for domain in ("target", "source"):
        options[f"{domain}-classifier"] = (
            domain in registration(run.method).classifiers and settings.shares_classifier(domain),
            classifiers.get(domain),
        )
    for stage in SHARED_STAGES:
        options[stage] = (stage in registration(run.method).stages, stages.get(stage))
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
    cells = ([row.get(column, "") for column in columns] for row in history.rows)
    write_rows(path, columns, ([f"{x:.6g}" if isinstance(x, float) else x for x in row] for row in cells))
