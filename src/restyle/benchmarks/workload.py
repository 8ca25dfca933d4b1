"""The work that DAST and its baseline are timed on."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Self

import torch

from restyle.benchmarks.baseline import WIDTH, Baseline
from restyle.data.batches import SOURCE, Example, Sampler, by_length, encode
from restyle.data.corpus import Dataset, texts
from restyle.data.settings import VocabularySettings
from restyle.data.vocabulary import Vocabulary
from restyle.methods.dast.method import Dast
from restyle.methods.dast.settings import DastSettings
from restyle.methods.shared.autoencoder import Pass
from restyle.text.symbols import END, SPECIALS
from restyle.training.hardware import Hardware
from restyle.training.loop import train_step, unfreeze
from restyle.training.phase import Phase, Update

# Does one round's work, given the round's number from 1.
Work = Callable[[int], object]

PAPER = DastSettings(batch_size=256)
# The benchmark `step` has the sizes that a CPU can train. They are fixed, so that its rows stay comparable.
SMALL = DastSettings.parse(
    {
        "network": {
            "embedding_size": 128,
            "content_size": 320,
            "style_size": 48,
            "domain_size": 16,
            "dropout": 0.25,
        },
        "classifier": {"embedding_size": 64, "widths": [1, 2, 3], "filters": 64},
        "style": {"temperature": 2, "greedy": True},
        "batch_size": 64,
    },
    "settings of the benchmark",
)
SMALL_VOCABULARY = 12_000


@dataclass(frozen=True)
class Workload:
    vocabulary: Vocabulary
    styles: tuple[str, ...]
    train: list[Example]
    test: list[Example]
    settings: DastSettings

    @classmethod
    def of(
        cls, target: Dataset, source: Dataset, settings: DastSettings = PAPER, words: int = 20_000
    ) -> Self:
        """Sentences that the baseline's padding cannot hold are left out."""
        own, other = target.split("train"), source.split("train")
        commonest = Vocabulary.build([texts(own), texts(other)], VocabularySettings()).words
        vocabulary, styles = Vocabulary(commonest[: words - len(SPECIALS)]), target.styles
        train = encode(own, vocabulary, styles) + encode(other, vocabulary, styles, SOURCE)
        test = encode(target.split("test"), vocabulary, styles)
        train, test = ([example for example in each if len(example[0]) < WIDTH] for each in (train, test))
        return cls(vocabulary, styles, train, test, settings)

    def model(self, benchmark: str, device: torch.device) -> Dast:
        torch.manual_seed(0)
        model = Dast(self.settings, self.vocabulary, self.styles).to(device)
        # An untrained decoder must not end a sentence by chance.
        if benchmark == "decode":
            model.network.output_bias.data[END] = -100
        return model.train(benchmark != "decode")

    def sampler(self) -> Sampler:
        return Sampler(self.train, self.settings.batch_size, 0)


def baseline_work(benchmark: str, load: Workload, hardware: Hardware) -> Work:
    baseline, draw = Baseline(load.model(benchmark, hardware.device)), load.sampler()
    if benchmark == "decode":
        return lambda _: [baseline.decode(batch) for _, batch in by_length(load.test)]
    return lambda step: baseline.step(draw(step - 1), benchmark != "reconstruction")


def restyle_work(benchmark: str, load: Workload, hardware: Hardware) -> Work:
    model = load.model(benchmark, hardware.device)
    if benchmark == "decode":
        # As with a trained model, each output ends after as many words as its input has, and an end symbol.
        return torch.no_grad()(
            lambda _: [
                model.network.generate(Pass(model, batch).start(batch.styles), batch.lengths + 1)
                for _, batch in by_length(load.test)
            ]
        )
    loss, settings = partial(model.loss, with_style=benchmark != "reconstruction"), load.settings.style
    phase = Phase(
        benchmark, settings.steps, load.sampler(), [Update.adam(loss, model.learnt(), settings.optimiser)]
    )
    unfreeze(model, phase)
    return lambda step: train_step(phase, step, hardware)
