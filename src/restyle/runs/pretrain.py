"""The two pre-training jobs of RLS. Runs with the same subset, seed and settings share them."""

from pathlib import Path

import torch

from restyle.code import fingerprint
from restyle.config.rls import StageJob
from restyle.data.batches import encode
from restyle.data.corpus import Dataset, read_corpus, texts
from restyle.data.subsets import stratified_order
from restyle.data.vocabulary import Vocabulary
from restyle.evaluation.judge import Judge
from restyle.methods.rls.evaluator import Evaluator
from restyle.methods.rls.generators import Generators
from restyle.methods.shared import train_shared
from restyle.runs.material import material_for
from restyle.training.checkpoint import identity
from restyle.training.hardware import Hardware
from restyle.training.language_model import DEV_SENTENCES
from restyle.vectors.table import Vectors


def pretrain_evaluator(
    job: StageJob, subset: Path, target: Dataset, vectors: Path, folder: Path, hardware: Hardware
) -> None:
    own, styles = read_corpus(subset), target.styles
    vocabulary = Vocabulary.build([texts(own)], job.settings.vocabulary)
    torch.manual_seed(job.seed)
    evaluator = Evaluator(job.settings, vocabulary, styles).to(hardware.device)
    dev = stratified_order(target.split("dev"), 0)[:DEV_SENTENCES]
    phases = evaluator.pretraining(
        Vectors.load(vectors), encode(own, vocabulary, styles), encode(dev, vocabulary, styles), job.seed
    )
    made_from = identity(job, fingerprint(__name__), hardware.bf16, inputs=(subset, target.folder, vectors))
    train_shared("evaluator", job, evaluator, vocabulary, phases, folder, hardware, made_from, styles=styles)


def pretrain_generators(
    job: StageJob,
    subset: Path,
    target: Dataset,
    vectors: Path,
    judge: Judge,
    folder: Path,
    hardware: Hardware,
) -> None:
    own = read_corpus(subset)
    vocabulary = Vocabulary.build([texts(own)], job.settings.vocabulary)
    torch.manual_seed(job.seed)
    method = Generators(job.settings, vocabulary, target.styles).to(hardware.device)
    judge.network.to(hardware.device)
    phases = method.phases(
        material_for(method, own, [], target, judge, job.seed, stages={"vectors": vectors})
    )
    inputs = (subset, target.folder, vectors)
    made_from = identity(job, fingerprint(__name__), judge.fingerprint, hardware.bf16, inputs=inputs)
    train_shared("generator", job, method.generators, vocabulary, phases, folder, hardware, made_from)
