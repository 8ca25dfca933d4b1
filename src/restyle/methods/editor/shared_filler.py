"""The filler takes most of a run's time, so runs that differ only in their guide or search share it."""

from pathlib import Path

import torch

from restyle.code import fingerprint
from restyle.config.editor import FillerJob
from restyle.data.batches import encode, encode_source
from restyle.data.corpus import Dataset, read_corpus, texts
from restyle.data.vocabulary import Vocabulary
from restyle.methods.editor.learning import aligned, filler_phase, polarities
from restyle.methods.shared import train_shared
from restyle.networks.filler import Filler
from restyle.training.checkpoint import identity
from restyle.training.hardware import Hardware


def train_filler(
    job: FillerJob, subset: Path, target: Dataset, source: Dataset, folder: Path, hardware: Hardware
) -> None:
    own, other = read_corpus(subset), source.split("train") if job.source else []
    vocabulary = Vocabulary.build([texts(own), texts(other)], job.vocabulary)
    ours = encode(own, vocabulary, target.styles)
    theirs = aligned(encode_source(other, vocabulary, target.styles), polarities(ours, len(vocabulary)))
    torch.manual_seed(job.seed)
    filler = Filler(len(vocabulary), job.filler).to(hardware.device)
    phase = filler_phase(filler, ours, theirs, job.filler, job.seed)
    made_from = identity(job, fingerprint(__name__), hardware.bf16, inputs=(subset, source.folder))
    train_shared("filler", job, filler, vocabulary, [phase], folder, hardware, made_from)
