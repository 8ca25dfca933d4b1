"""A generator for each direction, and their pre-training, which the runs that differ only later share."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

import torch
from torch import nn

from restyle.data.batches import Batch, Example
from restyle.data.vectors.table import Vectors
from restyle.data.vocabulary import Vocabulary
from restyle.methods.base import EXTRA_WORDS, Material, Method, by_style
from restyle.methods.rls.attention import AttentionGenerator, Memory
from restyle.methods.rls.embeddings import start_embeddings, word_table
from restyle.methods.rls.settings import RlsSettings
from restyle.networks.forcing import Forcing
from restyle.networks.search import beam_search
from restyle.networks.softmax import log_frequencies
from restyle.text.symbols import END, UNKNOWN
from restyle.training.phase import Losses, Phase, Update


class Generators(Method[RlsSettings]):
    def __init__(self, settings: RlsSettings, vocabulary: Vocabulary, styles: Sequence[str]) -> None:
        super().__init__(settings, vocabulary, styles)
        sizes = (len(vocabulary), settings.rls.vectors.size, settings.rls.generator.size)
        self.generators = nn.ModuleList(AttentionGenerator(*sizes) for _ in styles)

    def generator(self, to: int) -> AttentionGenerator:
        generator = self.generators[to]
        assert isinstance(generator, AttentionGenerator)
        return generator

    def search(self, to: int, batch: Batch, memory: Memory) -> list[list[int]]:
        generator, limits = self.generator(to), batch.lengths + EXTRA_WORDS
        step, state = generator.stepper(memory), generator.first_state(memory)
        return beam_search(step, state, limits, self.settings.beam_width)

    def rewrite(self, batch: Batch) -> list[list[int]]:
        return by_style(batch, lambda to, part: self.search(to, part, self.generator(to).encode(part)))

    def own_style(self, to: int, examples: list[Example]) -> list[Example]:
        """The sentences of a style, in the words that its generator can write."""
        writable = self.generator(to).writable.tolist()
        own = (words for words, label, _ in examples if label == to)
        return [([word if writable[word] else UNKNOWN for word in words], to, 0) for words in own]

    def reconstruction(self, to: int, batch: Batch) -> Losses:
        generator = self.generator(to)
        forcing = Forcing.to_the_end(batch.words, generator.writable.device)
        return {"loss": -generator.force(generator.encode(batch), forcing)[0].sum() / len(forcing.wanted)}

    def phases(self, material: Material) -> Iterator[Phase]:
        """Each reconstructs its own style. It never learns the words that only the other style has."""
        settings = self.settings.rls.generator
        start_embeddings(self, word_table(Vectors.load(material.stages["vectors"]), self.vocabulary))
        for to, style in enumerate(self.styles):
            counts = Counter(word for words, label, _ in material.target if label == to for word in words)
            writable = {END, UNKNOWN, *(word for word in counts if counts[word] >= settings.min_count)}
            self.generator(to).writable.copy_(
                torch.tensor([word in writable for word in range(len(self.vocabulary))])
            )
            examples = self.own_style(to, material.target)
            bias = self.generator(to).output.bias.data
            bias.copy_(log_frequencies((words for words, _, _ in examples), len(bias)))
            name, loss = f"pre-training, {style}", partial(self.reconstruction, to)
            update = Update.adam(loss, self.generator(to).parameters(), settings.optimiser)
            draw = material.sampler(name, examples, settings.batch_size)
            yield Phase(name, settings.steps, draw, [update], material.selection_to[to])
