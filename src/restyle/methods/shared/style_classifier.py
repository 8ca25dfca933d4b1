"""The frozen classifier of a style loss. Methods that learn from the same sentences get the same one."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import torch

from restyle.data.batches import Sampler, encode
from restyle.data.corpus import Corpus, Dataset, texts
from restyle.data.settings import VocabularySettings
from restyle.data.vocabulary import Vocabulary
from restyle.methods.shared import ClassifierJob
from restyle.methods.shared.networks import common_words, train_shared
from restyle.methods.work import Work, read_shared
from restyle.networks.textcnn import TextCnn
from restyle.training.checkpoint import load_weights
from restyle.training.phase import classifier_phase


def classifier_job(work: Work, sentences: Path, data: Path) -> None:
    train_classifier(work, work.sentences(sentences), Dataset(data).styles)


def train_classifier(work: Work, corpus: Corpus, styles: Sequence[str]) -> None:
    job = ClassifierJob.parse(work.settings, "settings of the classifier")
    hardware = work.hardware(job.precision)
    vocabulary = Vocabulary.build([texts(corpus)], VocabularySettings())
    torch.manual_seed(job.seed)
    network = TextCnn(len(vocabulary), job.classifier)
    if job.classifier.glorot:
        network.glorot_()
    network.to(hardware.device)
    draw = Sampler(encode(corpus, vocabulary, styles), job.classifier.batch_size, job.seed)
    schedule = job.classifier.for_corpus(len(corpus))
    phase = classifier_phase("classifier", network, draw, schedule, cuda_graph=job.cuda_graph)
    train_shared(work, job, network, vocabulary, [phase], hardware)


def load_classifier(
    stages: Mapping[str, Path], domain: str, network: TextCnn, vocabulary: Vocabulary
) -> None:
    """Copy a shared classifier. A word that it never saw gets zeros, or with `glorot` stays random."""
    folder = stages[f"{domain}_classifier"]
    record = read_shared(f"{domain}_classifier", folder)
    known = Vocabulary(record["words"])
    settings = ClassifierJob.parse(record["settings"], str(folder)).classifier
    trained = TextCnn(len(known), settings)
    load_weights(trained, folder)
    ours, theirs = common_words(vocabulary, known)
    weights, first = trained.state_dict(), network.embedding.weight.detach().cpu()
    table = first.clone() if settings.glorot else torch.zeros_like(first)
    table[ours] = weights["embedding.weight"][theirs]
    network.load_state_dict(weights | {"embedding.weight": table})
