"""Classifiers that only score: which style a sentence has, or which domain."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any, Self

import torch

from restyle.data.batches import Sampler, by_length, encode
from restyle.data.corpus import Corpus, Dataset, Sentence, texts
from restyle.data.subsets import stratified_order
from restyle.data.vocabulary import Vocabulary
from restyle.errors import RestyleError
from restyle.metrics.judges.lstm import LstmClassifier
from restyle.metrics.judges.settings import JudgeSettings, LstmSettings
from restyle.metrics.judges.suitability import lopsided, unknown_words
from restyle.networks.textcnn import TextCnn
from restyle.storage.files import atomic, read_record, write_record
from restyle.storage.fingerprints import fingerprint
from restyle.training.checkpoint import Checkpoint, identity
from restyle.training.classifier import classifier_phase
from restyle.training.hardware import Hardware
from restyle.training.loop import train
from restyle.training.phase import Check, Verdict
from restyle.training.timing import is_timing_only
from restyle.training.weights import fingerprint_of, load_weights, save_weights

log = logging.getLogger(__name__)

SPLITS = ("train", "dev", "test")
# Below this mean accuracy over both labels, a judge that loses to the larger class is refused.
USEFUL = 60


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

    def accuracy(self, corpus: Corpus) -> float:
        found = self.probabilities(texts(corpus), [sentence.style for sentence in corpus])
        return 100 * sum(probability > 0.5 for probability in found) / len(found)

    def accuracy_by_label(self, corpus: Corpus) -> dict[str, float]:
        """The accuracy on the sentences of each label that the corpus has."""
        groups = {label: [each for each in corpus if each.style == label] for label in self.labels}
        return {label: self.accuracy(group) for label, group in groups.items() if group}


def style_task(dataset: Dataset) -> dict[str, Corpus]:
    return {split: dataset.split(split) for split in SPLITS}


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

    def measure() -> Verdict:
        accuracy = judge.accuracy(task["dev"])
        return Verdict((accuracy,), {"dev_accuracy": accuracy})

    draw = Sampler(encode(pool, vocabulary, labels), settings.batch_size, settings.seed)
    phase = classifier_phase(name, judge.network, draw, settings, Check(measure, settings.check_every))
    checkpoint = Checkpoint(folder, identity(settings, task, fingerprint(__name__)))
    train(judge.network, [phase], hardware, settings.seed, checkpoint)

    accuracy = {split: judge.accuracy(task[split]) for split in ("dev", "test")}
    larger_class = 100 * max(Counter(sentence.style for sentence in task["dev"]).values()) / len(task["dev"])
    # Training sees both labels equally often, so with a rare one a useful judge can lose to the larger class.
    by_label = {split: judge.accuracy_by_label(task[split]) for split in ("dev", "test")}
    if accuracy["dev"] <= larger_class and fmean(by_label["dev"].values()) < USEFUL and not is_timing_only():
        raise RestyleError(
            f"The {name} is right on {accuracy['dev']:.1f}% of dev, and always answering the larger class "
            f"gives {larger_class:.1f}%. Its scores would mean nothing. Check that {' and '.join(labels)} "
            "sentences differ and are labelled rightly, or give the judge more steps."
        )
    _report(name, accuracy, by_label)
    unknown, words = unknown_words(texts(task["dev"]), vocabulary.index)
    record = {
        "network": type(judge.network).__name__,
        "labels": labels,
        "accuracy": accuracy,
        "accuracy_by_label": by_label,
        "larger_class": larger_class,
        "unknown_words": 100 * unknown / max(words, 1),
        "train_sentences": len(pool),
        "settings": settings.model_dump(mode="json"),
        "words": vocabulary.words,
    }
    with atomic(folder) as partial:
        save_weights(judge.network, partial)
        write_record(partial / "judge.json", "judge", record)
    checkpoint.discard()


def _report(name: str, accuracy: Mapping[str, float], by_label: Mapping[str, Mapping[str, float]]) -> None:
    for split, labels in by_label.items():
        each = ", ".join(f"{value:.1f}% of {label}" for label, value in labels.items())
        log.info("The %s is right on %.1f%% of %s (%s).", name, accuracy[split], split, each)
        if warning := lopsided(labels):
            log.warning("Warning: on %s, the %s %s", split, name, warning)
