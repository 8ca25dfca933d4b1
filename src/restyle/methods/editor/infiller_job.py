"""The infiller takes most of a run's time, so runs that differ only in what follows it share it."""

from pathlib import Path

import torch

from restyle.data.batches import encode, encode_source
from restyle.data.corpus import Dataset, texts
from restyle.data.vocabulary import Vocabulary
from restyle.methods.editor.infiller import Infiller
from restyle.methods.editor.settings import InfillerJob
from restyle.methods.editor.training import aligned, infiller_phase
from restyle.methods.shared.networks import train_shared
from restyle.methods.shared.polarity import polarities
from restyle.methods.work import Work
from restyle.storage.fingerprints import fingerprint
from restyle.training.checkpoint import identity


def infiller_job(work: Work, subset: Path, source: Path, data: Path) -> None:
    job, target = InfillerJob.parse(work.settings, "settings of the infiller"), Dataset(data)
    hardware = work.hardware(job.precision)
    own = work.sentences(subset)
    other = work.sentences(source) if job.source else []
    vocabulary = Vocabulary.build([texts(own), texts(other)], job.vocabulary)
    ours = encode(own, vocabulary, target.styles)
    theirs = aligned(encode_source(other, vocabulary, target.styles), polarities(ours, len(vocabulary)))
    torch.manual_seed(job.seed)
    filler = Infiller(len(vocabulary), job.filler).to(hardware.device)
    phase = infiller_phase(filler, ours, theirs, job.filler, job.seed)
    made_from = identity(job, fingerprint(__name__), hardware.bf16, inputs=(subset, source))
    train_shared(work, job, filler, vocabulary, [phase], hardware, made_from)
