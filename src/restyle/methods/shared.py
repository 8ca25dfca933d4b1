"""Networks that are trained once for several runs. Each has its own vocabulary and is copied word by word."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

from torch import nn

from restyle.config.editor import FillerJob
from restyle.config.rls import StageJob
from restyle.config.settings import ClassifierJob, WarmStartJob
from restyle.data.vocabulary import SPECIALS, Vocabulary
from restyle.files import atomic, read_record, write_record
from restyle.training.checkpoint import Checkpoint
from restyle.training.hardware import Hardware
from restyle.training.loop import train
from restyle.training.phase import Phase
from restyle.training.weights import save_weights

Kind = Literal["warm-start", "classifier", "vectors", "evaluator", "generator", "filler"]


def train_shared(
    kind: Kind,
    job: WarmStartJob | ClassifierJob | StageJob | FillerJob,
    network: nn.Module,
    vocabulary: Vocabulary,
    phases: Iterable[Phase],
    folder: Path,
    hardware: Hardware,
    identity: str,
    **details: object,
) -> None:
    checkpoint = Checkpoint(folder, identity)
    state = train(network, phases, hardware, job.seed, checkpoint)
    record = {"settings": job.model_dump(mode="json"), "seconds": state.seconds, "chosen": state.chosen}
    record |= {"target_sentences_read": state.target_sentences_read, **details, "words": vocabulary.words}
    with atomic(folder) as partial:
        save_weights(network, partial)
        write_record(partial / f"{kind}.json", kind, record)
    checkpoint.discard()


def read_shared(kind: Kind, folder: Path) -> dict[str, Any]:
    return read_record(folder / f"{kind}.json", kind)


def common_words(ours: Vocabulary, theirs: Vocabulary) -> tuple[list[int], list[int]]:
    """The numbers, in each vocabulary, of the symbols that both have."""
    specials, words = range(len(SPECIALS)), [word for word in theirs.words if word in ours.index]
    return [*specials, *map(ours.index.__getitem__, words)], [
        *specials,
        *map(theirs.index.__getitem__, words),
    ]
