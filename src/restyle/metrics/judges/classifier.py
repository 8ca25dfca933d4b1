"""Classifiers that only score: which style a sentence has, or which domain."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import torch

from restyle.data.batches import Sampler, by_length, encode
from restyle.data.corpus import Corpus, Dataset, Sentence, texts
from restyle.data.subsets import stratified_order
from restyle.data.vocabulary import Vocabulary
from restyle.errors import RestyleError
from restyle.metrics.judges.accuracy import examine, verdict
from restyle.metrics.judges.lstm import LstmClassifier
from restyle.metrics.judges.settings import JudgeSettings, LstmSettings
from restyle.metrics.judges.suitability import unknown_words
from restyle.networks.textcnn import TextCnn
from restyle.storage.files import atomic, read_record, write_record
from restyle.storage.fingerprints import fingerprint
from restyle.training.checkpoint import Checkpoint, identity
from restyle.training.classifier import classifier_phase
from restyle.training.hardware import Hardware
from restyle.training.loop import train
from restyle.training.phase import Check
from restyle.training.weights import fingerprint_of, load_weights, save_weights

SPLITS = ("train", "dev", "test")


def _network(vocabulary: Vocabulary, settings: JudgeSettings | LstmSettings) -> TextCnn | LstmClassifier:
    if isinstance(settings, LstmSettings):
        return LstmClassifier(len(vocabulary), settings)
    return TextCnn(len(vocabulary), settings)


@dataclass(frozen=True)
class Judge:
    network: TextCnn | LstmClassifier
    vocabulary: Vocabulary
    labels: tuple[str, ...]
    details: Mapping[str, Any] = field(default_factory=dict)
    """What its `judge.json` says of how good it is."""

    @classmethod
    def load(cls, folder: Path) -> Self:
        record = read_record(folder / "judge.json", "judge")
        vocabulary = Vocabulary(record["words"])
        kind = LstmSettings if record.get("network") == LstmClassifier.__name__ else JudgeSettings
        network = _network(vocabulary, kind.parse(record["settings"], str(folder / "judge.json")))
        load_weights(network, folder)
        return cls(network, vocabulary, tuple(record["labels"]), record)

    @property
    def fingerprint(self) -> str:
        return fingerprint_of(self.network)

    @torch.no_grad()
    def probabilities(self, sentences: Sequence[str], labels: Sequence[str]) -> list[float]:
        """That each sentence has its label. An empty sentence has no label, so it gets 0."""
        if unknown := set(labels) - set(self.labels):
            raise RestyleError(f"The judge knows {' and '.join(self.labels)}, but not '{min(unknown)}'.")
        corpus = [Sentence(label, text.lower()) for label, text in zip(labels, sentences, strict=True)]
        found = [0.0] * len(corpus)
        examples = encode(corpus, self.vocabulary, self.labels)
        for places, batch in by_length(examples):
            signed = self.network(batch).cpu() * (2 * batch.styles - 1)
            for place, probability in zip(places, signed.sigmoid().tolist(), strict=True):
                found[place] = probability
        return found


def style_task(dataset: Dataset) -> dict[str, Corpus]:
    """A judge's folder lists its words, so what is private in a user's corpus is masked."""
    task = {split: dataset.split(split) for split in SPLITS}
    return task | {"train": dataset.for_training(task["train"])}


def domain_task(source: Dataset, target: Dataset) -> dict[str, Corpus]:
    """Sentences labelled `source` or `target`. Dev and test hold equally many of each."""
    task = {}
    for split in SPLITS:
        sides = {"source": source.split(split), "target": target.split(split)}
        size = None if split == "train" else min(len(side) for side in sides.values())
        task[split] = [
            Sentence(label, text)
            for label, side in sides.items()
            for _, text in stratified_order(side, 0)[:size]
        ]
    return task


def train_judge(
    name: str,
    task: Mapping[str, Corpus],
    settings: JudgeSettings | LstmSettings,
    folder: Path,
    hardware: Hardware,
) -> None:
    pool = [Sentence(label, text.lower()) for label, text in task["train"]]
    labels = tuple(sorted({sentence.style for sentence in pool}))
    vocabulary = Vocabulary.build([texts(pool)], settings.vocabulary)
    torch.manual_seed(settings.seed)
    judge = Judge(_network(vocabulary, settings).to(hardware.device), vocabulary, labels)

    draw = Sampler(encode(pool, vocabulary, labels), settings.batch_size, settings.seed)
    check = Check(lambda: verdict(judge, task["dev"]), settings.check_every)
    phase = classifier_phase(name, judge.network, draw, settings, check)
    checkpoint = Checkpoint(folder, identity(settings, task, fingerprint(__name__)))
    train(judge.network, [phase], hardware, settings.seed, checkpoint)

    unknown, words = unknown_words(texts(task["dev"]), vocabulary.index)
    record = {
        "network": type(judge.network).__name__,
        "labels": labels,
        **examine(name, judge, task),
        "unknown_words": 100 * unknown / max(words, 1),
        "train_sentences": len(pool),
        "settings": settings.model_dump(mode="json"),
        "words": vocabulary.words,
    }
    with atomic(folder) as partial:
        save_weights(judge.network, partial)
        write_record(partial / "judge.json", "judge", record)
    checkpoint.discard()
