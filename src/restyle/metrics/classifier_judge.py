"""The judges that classify: which style a sentence has, or which domain. They only score."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any, Protocol, Self

import torch
from torch import Tensor, nn

from restyle.data.batches import Batch, FixedBatch, Sampler, by_length, encode
from restyle.data.corpus import Corpus, Dataset, Sentence, lower, stratified_order, texts
from restyle.data.tokens import START
from restyle.data.vocabulary import Vocabulary
from restyle.errors import RestyleError
from restyle.metrics.settings import JudgeSettings, LstmSettings
from restyle.metrics.suitability import lopsided, require_labels, unknown_words
from restyle.networks.layers import LstmLayers, last_padded, packed
from restyle.networks.textcnn import TextCnn
from restyle.storage.files import atomic, read_record, write_record
from restyle.storage.fingerprints import fingerprint
from restyle.training.checkpoint import Checkpoint, fingerprint_of, identity, load_weights, save_weights
from restyle.training.hardware import Hardware
from restyle.training.loop import train
from restyle.training.phase import Validation, ValidationResult, classifier_phase
from restyle.training.progress import is_timing_only

log = logging.getLogger(__name__)

SPLITS = ("train", "dev", "test")
# Below this mean accuracy over both labels, a judge that loses to the larger class is refused.
MIN_ACCURACY = 60


class LstmClassifier(nn.Module):
    """The LSTM that judges transfer strength (Fu et al. 2018)."""

    def __init__(self, vocabulary_size: int, settings: LstmSettings) -> None:
        super().__init__()
        table = nn.Embedding(vocabulary_size, settings.embedding_size)
        nn.init.uniform_(table.weight, -0.05, 0.05)
        self.embedding = nn.Sequential(table, nn.Dropout(settings.dropout))
        self.layer = LstmLayers(settings.embedding_size, settings.size)
        self.output = nn.Sequential(nn.Dropout(settings.dropout), nn.Linear(settings.size, 1))

    def forward(self, batch: Batch) -> Tensor:
        if isinstance(batch, FixedBatch):
            vectors = self.embedding(nn.functional.pad(batch.words, (1, 0), value=START).t())
            last = last_padded(self.layer(vectors)[0].transpose(0, 1), batch.lengths + 1)
        else:
            last = self.layer(packed(batch, self.embedding, next(self.parameters()).device))[1][0][0]
        return self.output(last)[:, 0].float()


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
    """The record in its `judge.json`, which says how accurate it is."""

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
        """Compute the probability that each sentence has its label. An empty sentence gets 0."""
        require_labels(labels, self.labels)
        corpus = [Sentence(label, text.lower()) for label, text in zip(labels, sentences, strict=True)]
        found = [0.0] * len(corpus)
        examples = encode(corpus, self.vocabulary, self.labels)
        for places, batch in by_length(examples):
            signed = self.network(batch).cpu() * (2 * batch.styles - 1)
            for place, probability in zip(places, signed.sigmoid().tolist(), strict=True):
                found[place] = probability
        return found


class Classifier(Protocol):
    @property
    def labels(self) -> tuple[str, ...]: ...

    def probabilities(self, sentences: Sequence[str], labels: Sequence[str]) -> list[float]: ...


def accuracy(judge: Classifier, corpus: Corpus) -> float:
    found = judge.probabilities(texts(corpus), [sentence.style for sentence in corpus])
    return 100 * sum(probability > 0.5 for probability in found) / len(found)


def verdict(judge: Classifier, dev: Corpus) -> ValidationResult:
    found = accuracy(judge, dev)
    return ValidationResult((found,), {"dev_accuracy": found})


def examine(name: str, judge: Classifier, task: Mapping[str, Corpus]) -> dict[str, Any]:
    """Measure a judge's accuracies for its record, and refuse a judge whose scores would mean nothing."""
    overall = {split: accuracy(judge, task[split]) for split in ("dev", "test")}
    by_label = {split: _by_label(judge, task[split]) for split in overall}
    larger_class = 100 * max(Counter(sentence.style for sentence in task["dev"]).values()) / len(task["dev"])
    # Training sees both labels equally often, so with a rare one a useful judge can lose to the larger class.
    if (
        overall["dev"] <= larger_class
        and fmean(by_label["dev"].values()) < MIN_ACCURACY
        and not is_timing_only()
    ):
        raise RestyleError(
            f"The {name} is right on {overall['dev']:.1f}% of dev, and always answering the larger class "
            f"gives {larger_class:.1f}%. Its scores would mean nothing. Check that "
            f"{' and '.join(judge.labels)} sentences differ and are labelled rightly, "
            "or give the judge more steps."
        )
    for split, labels in by_label.items():
        each = ", ".join(f"{value:.1f}% of {label}" for label, value in labels.items())
        log.info("The %s is right on %.1f%% of %s (%s).", name, overall[split], split, each)
        if warning := lopsided(labels):
            log.warning("Warning: on %s, the %s %s", split, name, warning)
    return {"accuracy": overall, "accuracy_by_label": by_label, "larger_class": larger_class}


def _by_label(judge: Classifier, corpus: Corpus) -> dict[str, float]:
    groups = {label: [each for each in corpus if each.style == label] for label in judge.labels}
    return {label: accuracy(judge, group) for label, group in groups.items() if group}


def style_task(dataset: Dataset) -> dict[str, Corpus]:
    """Read a style judge's splits. Its folder lists its words, so what is private is masked in training."""
    task = {split: dataset.split(split) for split in SPLITS}
    return task | {"train": dataset.for_training(task["train"])}


def domain_task(source: Dataset, target: Dataset) -> dict[str, Corpus]:
    """Label sentences `source` or `target` for a domain judge. Dev and test hold equally many of each."""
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
    pool = lower(task["train"])
    labels = tuple(sorted({sentence.style for sentence in pool}))
    vocabulary = Vocabulary.build([texts(pool)], settings.vocabulary)
    torch.manual_seed(settings.seed)
    judge = Judge(_network(vocabulary, settings).to(hardware.device), vocabulary, labels)

    draw = Sampler(encode(pool, vocabulary, labels), settings.batch_size, settings.seed)
    check = Validation(lambda: verdict(judge, task["dev"]), settings.check_every)
    phase = classifier_phase(name, judge.network, draw, settings, check, settings.cuda_graph)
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


def train_text_cnn(
    data: Path, source: Path | None, settings: JudgeSettings, folder: Path, device: str, threads: int | None
) -> None:
    """Train the style judge of a target or, given a source, their domain judge. Judges train in fp32."""
    if source:
        name, task = f"domain judge of {data.name}", domain_task(Dataset(source), Dataset(data))
    else:
        name, task = f"style judge of {data.name}", style_task(Dataset(data))
    train_judge(name, task, settings, folder, Hardware.choose(device, "fp32", threads))


def train_lstm(data: Path, settings: LstmSettings, folder: Path, device: str, threads: int | None) -> None:
    name, task = f"strength judge of {data.name}", style_task(Dataset(data))
    train_judge(name, task, settings, folder, Hardware.choose(device, "fp32", threads))
