"""Source reconstruction without style labels (Eq. 5), trained once for all methods and fractions.

Learning to copy a sentence through one vector takes most of a small run's time, and needs no target data.
"""

from pathlib import Path

import torch

from restyle.code import fingerprint
from restyle.config.settings import NetworkSettings, WarmStartJob
from restyle.data.batches import Batch, Sampler
from restyle.data.corpus import Dataset, texts
from restyle.data.vocabulary import SPECIALS, Vocabulary
from restyle.files import atomic, read_record, write_record
from restyle.networks.seq2seq import Seq2Seq
from restyle.training.checkpoint import Checkpoint, identity
from restyle.training.hardware import Hardware
from restyle.training.loop import train
from restyle.training.phase import Losses, Phase, Update
from restyle.training.weights import load_weights, save_weights

RECORD = "warm-start.json"


def train_warm_start(job: WarmStartJob, source: Dataset, folder: Path, hardware: Hardware) -> None:
    sentences = texts(source.split("train"))
    vocabulary = Vocabulary.build([sentences], job.vocabulary)
    torch.manual_seed(job.seed)
    network = Seq2Seq(len(vocabulary), job.network).to(hardware.device)

    def loss(batch: Batch) -> Losses:
        words = network.shortlist(batch)
        start = torch.nn.functional.pad(network.encode(batch, words), (0, job.network.condition_size))
        return {"loss": network.nll(start, batch, words).mean()}

    examples = [(vocabulary.encode(sentence), 0, 0) for sentence in sentences]
    draw = Sampler(examples, job.warm_start.batch_size, job.seed)
    update = Update.adam(loss, network.parameters(), job.warm_start.optimiser)
    checkpoint = Checkpoint(
        folder, identity(job, fingerprint(__name__), hardware.bf16, inputs=[source.folder])
    )
    state = train(
        network, [Phase("warm start", job.warm_start.steps, draw, [update])], hardware, job.seed, checkpoint
    )
    record = {"settings": job.model_dump(mode="json"), "seconds": state.seconds}
    with atomic(folder) as partial:
        save_weights(network, partial)
        write_record(partial / RECORD, "warm-start", record | {"words": vocabulary.words})
    checkpoint.discard()


def warm_start_seconds(folder: Path) -> float:
    return read_record(folder / RECORD, "warm-start")["seconds"]


def load_warm_start(folder: Path, network: Seq2Seq, vocabulary: Vocabulary) -> None:
    record = read_record(folder / RECORD, "warm-start")
    known = Vocabulary(record["words"])
    trained = Seq2Seq(len(known), NetworkSettings.parse(record["settings"]["network"], str(folder / RECORD)))
    load_weights(trained, folder)
    specials, shared = range(len(SPECIALS)), [word for word in known.words if word in vocabulary.index]
    network.take_over(
        trained,
        ours=[*specials, *(vocabulary.index[word] for word in shared)],
        theirs=[*specials, *(known.index[word] for word in shared)],
    )
