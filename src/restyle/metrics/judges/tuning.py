"""Tuning a pretrained encoder into a style judge, which is stored in Hugging Face's format."""

import math
from collections.abc import Mapping
from pathlib import Path

import torch

from restyle.data.batches import TARGET, Batch, Sampler
from restyle.data.corpus import Corpus
from restyle.metrics.judges.accuracy import examine, verdict
from restyle.metrics.judges.pretrained import PretrainedJudge
from restyle.metrics.judges.settings import JudgeSettings
from restyle.metrics.success.form import plain_form
from restyle.networks.hub import load_network, load_tokeniser, save_network
from restyle.networks.settings import OptimiserSettings
from restyle.storage.files import atomic
from restyle.storage.fingerprints import fingerprint
from restyle.text.conventions import with_stand_ins
from restyle.training.checkpoint import Checkpoint, identity
from restyle.training.hardware import Hardware
from restyle.training.loop import train
from restyle.training.phase import Check, Losses, Phase, Update

# The usual recipe for tuning BERT and its kin. It checks on dev after each pass.
PASSES, BATCH_SIZE = 3, 32
OPTIMISER = OptimiserSettings(learning_rate=5e-5, betas=(0.9, 0.999), clip=1, warm_up=0.1, cool_down=0.9)


def tuning_steps(sentences: int, settings: JudgeSettings) -> int:
    return min(math.ceil(PASSES * sentences / BATCH_SIZE), settings.steps)


def tune_judge(
    start: str, task: Mapping[str, Corpus], settings: JudgeSettings, folder: Path, hardware: Hardware
) -> None:
    """Of the settings, it takes the seed and the most steps. Its accuracies go into its `config.json`."""
    labels = sorted({sentence.style for sentence in task["train"]})
    torch.manual_seed(settings.seed)
    network = load_network(start, "AutoModelForSequenceClassification", labels=labels).to(hardware.device)
    tokeniser = load_tokeniser(start)

    def judge() -> PretrainedJudge:
        """A new one each time, since it remembers its answers."""
        return PretrainedJudge(network, tokeniser)

    def loss(batch: Batch) -> Losses:
        rows = tokeniser.pad({"input_ids": [words for words, _, _ in batch.examples()]}, return_tensors="pt")
        logits = network(**rows.to(hardware.device)).logits
        return {"loss": torch.nn.functional.cross_entropy(logits, batch.styles.to(hardware.device))}

    pieces = judge().encoded([plain_form(with_stand_ins(text)) for _, text in task["train"]])
    examples = [
        (words, labels.index(style), TARGET) for words, (style, _) in zip(pieces, task["train"], strict=True)
    ]
    steps = tuning_steps(len(examples), settings)
    phase = Phase(
        "style judge",
        steps,
        Sampler(examples, BATCH_SIZE, settings.seed),
        [Update.adam(loss, network.parameters(), OPTIMISER)],
        Check(lambda: verdict(judge(), task["dev"]), math.ceil(steps / PASSES)),
    )
    checkpoint = Checkpoint(folder, identity(start, settings, task, fingerprint(__name__)))
    train(network, [phase], hardware, settings.seed, checkpoint)
    network.config.update(examine("style judge", judge(), task))
    with atomic(folder) as partial:
        save_network(network, partial)
        tokeniser.save_pretrained(partial)
    checkpoint.discard()
