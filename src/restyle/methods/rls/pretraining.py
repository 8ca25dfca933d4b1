"""The shared jobs of RLS, which train its word vectors, its evaluator and its generators in turn."""

from pathlib import Path
from statistics import fmean

import torch

from restyle.data.batches import encode
from restyle.data.corpus import Corpus, Dataset, read_corpus, stratified_order, texts
from restyle.data.vectors import Vectors, train_vectors
from restyle.data.vocabulary import Vocabulary
from restyle.methods.rls import GeneratorSettings, StageJob
from restyle.methods.rls.generator import Generators
from restyle.methods.rls.rewards import Evaluator
from restyle.methods.shared.networks import train_shared
from restyle.methods.text import TextMaterial
from restyle.methods.work import Work
from restyle.metrics.selection import Transfer, rank
from restyle.training.phase import DEV_SENTENCES, Validation, ValidationResult


def vectors_job(work: Work, subset: Path) -> None:
    job = StageJob.parse(work.settings, "settings of the word vectors")
    train_vectors(texts(work.sentences(subset)), job.settings.rls.vectors, job.seed, work.folder)


def evaluator_job(work: Work, subset: Path, vectors: Path, data: Path) -> None:
    job, target = StageJob.parse(work.settings, "settings of the evaluator"), Dataset(data)
    hardware = work.hardware(job.settings.precision)
    own, styles = read_corpus(subset), target.styles
    vocabulary = Vocabulary.of_run(own, [], target, job.settings.vocabulary)
    torch.manual_seed(job.seed)
    evaluator = Evaluator(job.settings, vocabulary, styles).to(hardware.device)
    dev = stratified_order(target.split("dev"), 0)[:DEV_SENTENCES]
    phases = evaluator.pretraining(
        Vectors.load(vectors), encode(own, vocabulary, styles), encode(dev, vocabulary, styles), job.seed
    )
    train_shared(work, job, evaluator, vocabulary, phases, hardware, styles=styles)


def evaluator_check(
    transfer: Transfer, dev: Corpus, to: str, evaluator: Evaluator, settings: GeneratorSettings
) -> Validation:
    """Rank a generator as the authors' code does: by its semantic score, if its style score is enough."""
    sources = [text for style, text in dev if style != to]

    def measure() -> ValidationResult:
        outputs = transfer(sources, [to] * len(sources))
        style = fmean(evaluator.style(sources, outputs, to))
        semantic = fmean(evaluator.semantic(sources, outputs, to))
        values = {"dev_style": style, "dev_semantic": semantic}
        return ValidationResult(rank(100 * style, semantic, settings.threshold), values)

    return Validation(measure, settings.check_every, settings.patience)


def generator_job(work: Work, subset: Path, vectors: Path, data: Path, evaluator_folder: Path) -> None:
    job, target = StageJob.parse(work.settings, "settings of the generators"), Dataset(data)
    hardware, settings = work.hardware(job.settings.precision), job.settings
    evaluator = Evaluator.load(evaluator_folder).to(hardware.device)
    torch.manual_seed(job.seed)
    method = Generators(settings, evaluator.vocabulary, target.styles).to(hardware.device)
    dev = stratified_order(target.split("dev"), 0)[: settings.selection.sentences]
    checks = [
        evaluator_check(method.transfer, dev, to, evaluator, settings.rls.generator) for to in target.styles
    ]
    material = TextMaterial(read_corpus(subset), [], dev, checks[0], job.seed, {"vectors": vectors}, checks)
    train_shared(work, job, method.generators, method.vocabulary, method.learn_from_text(material), hardware)
