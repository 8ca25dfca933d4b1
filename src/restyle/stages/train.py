"""Training one run, and writing its model folder."""

import logging
import subprocess
import time
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from statistics import fmean
from typing import Any

import torch

from restyle.data.corpus import Dataset, Sentence, read_corpus, texts
from restyle.data.vocabulary import Vocabulary
from restyle.errors import RestyleError
from restyle.experiment.run import Run, TrainingJob
from restyle.methods import registration, shared_jobs, store
from restyle.methods.card import Training, languages_of, write_card
from restyle.methods.settings import MethodSettings
from restyle.methods.text import TextMaterial, TextMethod
from restyle.methods.work import read_shared
from restyle.metrics.classifier_judge import Judge
from restyle.metrics.selection import dev_validation
from restyle.storage.files import HISTORY, atomic, write_record, write_rows
from restyle.storage.fingerprints import fingerprint
from restyle.training.checkpoint import Checkpoint, State, identity
from restyle.training.hardware import Hardware
from restyle.training.loop import train
from restyle.training.phase import Validation

log = logging.getLogger(__name__)


def train_run(
    job: TrainingJob,
    inputs: Mapping[str, Path],
    folder: Path,
    device: str = "auto",
    threads: int | None = None,
    options: Mapping[str, str] | None = None,
) -> None:
    """Learn from the subset and the source alone, and write the model. The judge only picks a checkpoint.

    `inputs` has the `subset`, the target's `data`, the `judge`, any `source`, and shared jobs by their names.
    A run that learns from one-way pairs has no judge, since dev's rewrites choose for it.
    """
    commit, run = current_commit(), job.run
    settings = registration(run.method).settings.parse(job.settings, f"settings of {run.name}")
    _require_inputs(run, settings, inputs)
    subset, target = inputs["subset"], Dataset(inputs["data"])
    judge = Judge.load(inputs["judge"]) if "judge" in inputs else None
    source = Dataset(inputs["source"]) if run.source else None
    stages = {name: inputs[name] for name in shared_jobs(run.method) if name in inputs}
    _require_same_styles(run, settings, target, source)
    hardware = Hardware.choose(device, settings.precision, threads)
    began, seed = time.monotonic(), run.seed or 0

    own = read_corpus(subset) if settings.learns_from("target") else []
    other = source.split("train") if source and settings.learns_from("source") else []
    pairs = _pairs(source) if source and settings.learns_from_pairs() else []
    vocabulary = Vocabulary.of_run(own, other, target, settings.vocabulary)
    log.info(
        "%s: %d target and %d source sentences, %d words", run.name, len(own), len(other), len(vocabulary)
    )
    torch.manual_seed(seed)
    method = store.build(run.method, settings, vocabulary, target.styles).to(hardware.device)
    method.configure(options or {})
    method.longest = max(len(text.split()) for text in texts(own or other))
    method.languages = languages_of(texts(own or other))
    if judge:
        judge.network.to(hardware.device)
    material = TextMaterial.of(method, own, other, target, judge, seed, stages, pairs)
    code = fingerprint(__name__, type(method).__module__, *settings.own_modules())
    read = [path for name, path in sorted(inputs.items()) if name != "judge"]
    checkpoint = Checkpoint(
        folder, identity(job, code, judge and judge.fingerprint, hardware.bf16, inputs=read)
    )
    phases = method.learn_from_text(material)
    prepared = time.monotonic() - began
    history = train(method, phases, hardware, seed, checkpoint)

    starts = {name: read_shared(name, each) for name, each in stages.items()}
    shared_seconds = sum(each["seconds"] for each in starts.values())
    sentences_read = history.target_sentences_read + sum(
        each.get("target_sentences_read", 0) for each in starts.values()
    )
    chosen = _chosen_checkpoints(method, history, material.selection)
    copying = dev_validation(lambda sentences, _: list(sentences), target, judge, settings.selection)
    dev = _dev_scores(chosen, copying.measure().values)
    record = {
        "run": run.model_dump(),
        "provenance": "trained",
        "commit": commit,
        "train_sentences": len(own),
        "source_sentences": len(other),
        # A plug-in may draw batches of its own kind, which cannot be counted.
        "target_sentences_read": None if own and not sentences_read else sentences_read,
        "shared_jobs": {name.replace("_", " "): _hash_of_weights(each) for name, each in stages.items()},
        "train_seconds": round(prepared + history.seconds + shared_seconds, 1),
        "shared_seconds": round(shared_seconds, 1),
        "hardware": hardware.describe(),
        "selection": chosen,
        "dev": dev,
        **job.model_dump(include={"data", "corpora"}),
        "settings": settings.model_dump(mode="json"),
    }
    with atomic(folder) as partial:
        partial.mkdir()
        store.save(run.method, method, partial)
        write_record(partial / "run.json", "run", record)
        _write_history(history, partial / HISTORY)
        sizes = Counter(sentence.style for sentence in own)
        learnt = len(material.target_pairs) if registration(run.method).takes_pairs else 0
        write_card(run.method, method, partial, Training(sizes, learnt, len(other), dev))
    checkpoint.discard()
    method.finish()
    if (kept := registration(run.method).keeps) and target.is_private:
        log.warning(
            "Note: this model keeps %s. Addresses, long numbers and rare words are masked in them.", kept
        )


def _chosen_checkpoints(method: TextMethod[Any], history: State, check: Validation) -> dict[str, Any]:
    """Describe the checkpoints that were chosen on dev. A method that chose none is validated once."""
    final = dict(list(history.chosen.items())[-method.final_phases :])
    if not final or not all("dev_self_bleu" in each for each in final.values()):
        with torch.no_grad():
            final = {"end": {"step": 0, **check.measure().values}}
        history.rows.append({"phase": "end", **final["end"]})
    chosen: Mapping[str, Any] = {"phases": final} if len(final) > 1 else next(iter(final.values()))
    if not all("dev_s_acc" in each for each in final.values()):
        return dict(chosen)
    threshold = method.settings.selection.threshold
    passed = all(each["dev_s_acc"] >= threshold for each in final.values())
    if not passed:
        log.warning("No checkpoint reached dev S-acc %g. Keeping the best S-acc.", threshold)
    return {"reached_threshold": passed, **chosen}


def _dev_scores(chosen: Mapping[str, Any], copy: Mapping[str, float]) -> dict[str, float]:
    """Put the chosen checkpoints' mean scores on dev beside those of copying the input."""
    phases, scores = chosen["phases"].values() if "phases" in chosen else [chosen], dict[str, float]()
    for key, value in copy.items():
        if all(key in each for each in phases):
            name = key.removeprefix("dev_")
            scores |= {name: fmean(each[key] for each in phases), f"copy_{name}": value}
    return scores


def _hash_of_weights(folder: Path) -> str:
    """Hash a shared job's weights, or all that it wrote if it has none."""
    return identity(inputs=sorted(folder.glob("*.safetensors")) or [folder])[:16]


def _pairs(source: Dataset) -> list[tuple[Sentence, Sentence]]:
    first, second = source.styles
    pairs = source.pairs()
    if not pairs:
        raise RestyleError(f"These settings need a parallel source, and {source.folder} has no pairs.")
    return [(Sentence(first, given), Sentence(second, wanted)) for given, wanted in pairs]


def _require_inputs(run: Run, settings: MethodSettings, inputs: Mapping[str, Path]) -> None:
    """Check that a job which is started by hand gets just the inputs that its record will name."""
    needed = {"subset", "data", *(["source"] if run.source else [])}
    takes_pairs = registration(run.method).takes_pairs
    if not (takes_pairs and "data" in inputs and Dataset(inputs["data"]).dev_rewrites()):
        needed.add("judge")
    needed |= {name for name, job in shared_jobs(run.method).items() if job.needed(settings)}
    for name in sorted(needed ^ set(inputs)):
        verb = "needs" if name in needed else "takes no"
        raise RestyleError(f"With these settings, {run.name} {verb} {name}=PATH.")


def _require_same_styles(run: Run, settings: MethodSettings, target: Dataset, source: Dataset | None) -> None:
    same_styles = settings.learns_from_pairs() or registration(run.method).source_styles
    if source and same_styles and set(source.styles) != set(target.styles):
        raise RestyleError(
            f"The source {run.source} has styles {source.styles}, but {run.target} has {target.styles}."
        )


def current_commit() -> str:
    """Return the checkout's commit, with `-dirty` if the code was changed. It is empty outside a checkout."""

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
