"""The two pretrained networks: how they learn the target, are stored, and are asked."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import torch
from torch import Tensor, nn

from restyle.data.batches import TARGET, Batch, Example, Sampler, by_length
from restyle.data.vocabulary import Vocabulary
from restyle.methods.editor.critic_settings import CriticSettings, PretrainedSettings
from restyle.methods.editor.readers import Classifier, LanguageModel, Reader
from restyle.networks.hub import save_network
from restyle.networks.settings import Precision
from restyle.training.hardware import Hardware
from restyle.training.loop import derive_seed
from restyle.training.phase import Losses, Phase, Update

# The styles' vectors start from nothing, so they learn faster than the layers.
OWN_LEARNING_RATE = 0.002
# Sentences that a network is asked about at a time.
SENTENCES = 48


def _loss(reader: Reader, batch: Batch) -> Losses:
    return {"loss": reader.losses(batch).mean()}


def reader_phase(
    name: str, reader: Reader, settings: CriticSettings, target: list[Example], seed: int
) -> Phase:
    update = Update.adam(partial(_loss, reader), reader.layers(), settings.optimiser)
    update.optimiser.add_param_group({"params": [reader.own], "lr": OWN_LEARNING_RATE})
    steps = math.ceil(settings.passes * len(target) / settings.batch_size)
    draw = Sampler(target, settings.batch_size, derive_seed(seed, name))
    return Phase(f"pretrained {name}".replace("_", " "), min(steps, settings.steps), draw, [update])


class Critics(nn.Module):
    def __init__(self, vocabulary_size: int, settings: PretrainedSettings, precision: Precision) -> None:
        super().__init__()
        self.settings, self.precision = settings, precision
        self.classifier, self.language_model = Classifier(vocabulary_size), LanguageModel(vocabulary_size)
        self._memory: dict[tuple[Reader, tuple[int, ...], int], float] | None = None

    def _each(self) -> Iterator[tuple[str, Reader, CriticSettings]]:
        yield "classifier", self.classifier, self.settings.classifier
        yield "language_model", self.language_model, self.settings.language_model

    def fetch(self, vocabulary: Vocabulary) -> None:
        for _, reader, settings in self._each():
            reader.fetch(settings.start, vocabulary)

    def phases(self, target: list[Example], seed: int) -> Iterator[Phase]:
        for name, reader, settings in self._each():
            if settings.weight:
                yield reader_phase(name, reader, settings, target, seed)

    def write(self, folder: Path) -> None:
        """In the library's own format, which its later versions will read whatever they rename."""
        for name, reader, _ in self._each():
            save_network(reader.network, folder / name)

    def read(self, folder: Path) -> None:
        for name, reader, _ in self._each():
            reader.open(folder / name)

    @contextmanager
    def remembering(self) -> Iterator[None]:
        """Meanwhile the networks must not learn, for they read no sentence twice."""
        outer, self._memory = self._memory, {} if self._memory is None else self._memory
        try:
            yield
        finally:
            self._memory = outer

    def ask(self, reader: Reader, sentences: Sequence[list[int]], styles: Tensor) -> Tensor:
        memory = {} if self._memory is None else self._memory
        keys = [(reader, tuple(words), to) for words, to in zip(sentences, styles.tolist(), strict=True)]
        new = [key for key in dict.fromkeys(keys) if key not in memory]
        with Hardware.of(reader.pieces.device, self.precision).autocast():
            for places, batch in by_length([(list(words), to, TARGET) for _, words, to in new], SENTENCES):
                memory |= zip((new[place] for place in places), reader(batch).tolist(), strict=True)
        return torch.tensor([memory[key] for key in keys])
