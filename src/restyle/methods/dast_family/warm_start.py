"""Source reconstruction without style labels (Eq. 5), trained once for all methods and fractions.

Learning to copy a sentence through one vector takes most of a small run's time, and needs no target data.
"""

from pathlib import Path
from typing import Any

import torch

from restyle.data.batches import SOURCE, Batch, Sampler
from restyle.data.corpus import texts
from restyle.data.vocabulary import Vocabulary
from restyle.methods.dast_family import WarmStartJob
from restyle.methods.shared.networks import common_words, train_shared
from restyle.methods.work import Work, read_shared
from restyle.networks.seq2seq import PlainSeq2Seq, Seq2Seq
from restyle.training.checkpoint import load_weights
from restyle.training.phase import Losses, Phase, Update


def warm_start_job(work: Work, source: Path) -> None:
    job = WarmStartJob.parse(work.settings, "settings of the warm start")
    hardware = work.hardware(job.precision)
    sentences = texts(work.sentences(source))
    vocabulary = Vocabulary.build([sentences], job.vocabulary)
    torch.manual_seed(job.seed)
    network = Seq2Seq(len(vocabulary), job.network).to(hardware.device)

    def loss(batch: Batch) -> Losses:
        words = network.shortlist(batch)
        start = torch.nn.functional.pad(network.encode(batch, words)[0], (0, job.network.condition_size))
        return {"loss": network.nll((start,), batch, words).mean()}

    examples = [(vocabulary.encode(sentence), 0, SOURCE) for sentence in sentences]
    draw = Sampler(examples, job.warm_start.batch_size, job.seed)
    update = Update.adam(loss, network.parameters(), job.warm_start.optimiser)
    width = draw.longest if job.cuda_graph else 0
    phase = Phase("warm start", job.warm_start.steps, draw, [update], graph_width=width)
    train_shared(work, job, network, vocabulary, [phase], hardware)


def load_warm_start(folder: Path, network: PlainSeq2Seq[Any], vocabulary: Vocabulary) -> None:
    record = read_shared("warm_start", folder)
    known = Vocabulary(record["words"])
    trained = Seq2Seq(len(known), WarmStartJob.parse(record["settings"], str(folder)).network)
    load_weights(trained, folder)
    network.copy_weights_from(trained, *common_words(vocabulary, known))
