"""The three evaluators. Each is a reward: it scores outputs, given their inputs and the wanted style."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Self

import torch
from torch import Tensor, nn

from restyle.data.batches import Example, Sampler, for_each
from restyle.data.vectors.table import Vectors
from restyle.data.vocabulary import Vocabulary
from restyle.methods.rls.discriminator import AttentionClassifier
from restyle.methods.rls.embeddings import start_embeddings, word_table
from restyle.methods.rls.settings import RlsSettings, StageJob
from restyle.methods.rls.wmd import WordMover
from restyle.methods.work import read_shared
from restyle.networks.language_model import LanguageModel
from restyle.training.classifier import classifier_phase
from restyle.training.language_model import language_model_phase
from restyle.training.phase import Phase
from restyle.training.weights import fingerprint_of, load_weights


class Evaluator(nn.Module):
    """It has a discriminator and a language model for each style that can be wanted."""

    vectors: Tensor

    def __init__(self, settings: RlsSettings, vocabulary: Vocabulary, styles: Sequence[str]) -> None:
        super().__init__()
        self.settings, self.vocabulary, self.styles = settings.rls, vocabulary, tuple(styles)
        sizes = (len(vocabulary), settings.rls.vectors.size)
        self.discriminators = nn.ModuleList(
            AttentionClassifier(*sizes, settings.rls.discriminator) for _ in styles
        )
        self.language_models = nn.ModuleList(
            LanguageModel(*sizes, settings.rls.language_model) for _ in styles
        )
        self.register_buffer("vectors", torch.zeros(len(vocabulary.words), sizes[1]))

    @classmethod
    def load(cls, folder: Path) -> Self:
        record = read_shared("evaluator", folder)
        settings = StageJob.parse(record["settings"], str(folder)).settings
        evaluator = cls(settings, Vocabulary(record["words"]), record["styles"])
        load_weights(evaluator, folder)
        return evaluator

    @property
    def fingerprint(self) -> str:
        return fingerprint_of(self)

    @torch.no_grad()
    def style(self, sources: Sequence[str], outputs: Sequence[str], to: str) -> list[float]:
        """The discriminator's probability of the wanted style, without dropout."""
        wanted = self.styles.index(to)
        network = self.discriminators[wanted]
        training, sentences = network.training, list(map(self.vocabulary.encode, outputs))
        network.eval()
        scores = for_each(lambda batch: (network(batch) * (2 * wanted - 1)).sigmoid(), sentences)
        network.train(training)
        return scores

    def semantic(self, sources: Sequence[str], outputs: Sequence[str], to: str) -> list[float]:
        """Minus the word mover's distance from the input, divided by the input's length."""
        return [
            -self.mover.distance(source, output) / len(source.split())
            for source, output in zip(sources, outputs, strict=True)
        ]

    def fluency(self, sources: Sequence[str], outputs: Sequence[str], to: str) -> list[float]:
        """The mean log probability of the words and the end symbol, in the wanted style."""
        model, sentences = self.language_models[self.styles.index(to)], map(self.vocabulary.encode, outputs)
        assert isinstance(model, LanguageModel)
        totals = model.log_probabilities(list(sentences))
        return [total / (len(output.split()) + 1) for total, output in zip(totals, outputs, strict=True)]

    def word_vectors(self) -> Vectors:
        return Vectors(self.vocabulary.words, self.vectors.cpu().numpy())

    @cached_property
    def mover(self) -> WordMover:
        return WordMover(self.word_vectors())

    def pretraining(
        self, vectors: Vectors, examples: list[Example], dev: list[Example], seed: int
    ) -> Iterator[Phase]:
        self.vectors.copy_(word_table(vectors, self.vocabulary))
        start_embeddings(self, self.vectors)
        (first, second), settings = self.discriminators, self.settings.discriminator
        yield classifier_phase("discriminator", first, Sampler(examples, settings.batch_size, seed), settings)
        # They part when each meets its own generator.
        second.load_state_dict(first.state_dict())
        for number, model in enumerate(self.language_models):
            assert isinstance(model, LanguageModel)
            name = f"language model, {self.styles[number]}"
            yield language_model_phase(name, model, examples, dev, number, self.settings.language_model, seed)
