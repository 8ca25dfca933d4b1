"""Delete a sentence's markers, retrieve those of similar sentences of the other style, and generate."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Self

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from restyle.data.batches import Batch, Example
from restyle.data.vocabulary import Vocabulary
from restyle.methods.base import EXTRA_WORDS, Material, Method, by_style
from restyle.methods.delete_retrieve.generator import Generator
from restyle.methods.delete_retrieve.markers import Marker, delete, find_markers, neighbours
from restyle.methods.delete_retrieve.phrases import Phrases
from restyle.methods.delete_retrieve.settings import DeleteRetrieveSettings
from restyle.networks.language_model import LanguageModel
from restyle.networks.softmax import log_frequencies
from restyle.text.symbols import END
from restyle.training.language_model import DEV_SENTENCES, language_model_phase
from restyle.training.loop import derive_seed
from restyle.training.phase import Losses, Phase, Update

ENCODED_TOGETHER = 1024


class Style(nn.Module):
    """A style's markers, its training sentences that have some, and its language model."""

    def __init__(self, vocabulary_size: int, settings: DeleteRetrieveSettings) -> None:
        super().__init__()
        parts = settings.delete_retrieve
        self.markers, self.contents, self.attributes = Phrases(), Phrases(), Phrases()
        self.language_model = LanguageModel(vocabulary_size, parts.embedding_size, parts.language_model)


@dataclass(frozen=True)
class Index:
    """What transferring to one style needs."""

    to_delete: set[Marker]
    keys: Tensor  # (sentences, size)
    attributes: list[list[int]]


class DeleteRetrieve(Method[DeleteRetrieveSettings]):
    def __init__(
        self, settings: DeleteRetrieveSettings, vocabulary: Vocabulary, styles: Sequence[str]
    ) -> None:
        super().__init__(settings, vocabulary, styles)
        self.parts = settings.delete_retrieve
        self.generator = Generator(len(vocabulary), self.parts)
        self.sides = [Style(len(vocabulary), settings) for _ in styles]
        self.by_style = nn.ModuleList(self.sides)
        self._indexes: dict[int, Index] = {}
        self._neighbours: list[dict[Marker, list[Marker]]] = []

    def train(self, mode: bool = True) -> Self:
        """The weights may have changed, and with them the keys."""
        self._indexes = {}
        return super().train(mode)

    def loss(self, batch: Batch) -> Losses:
        contents, attributes = [], []
        for words, style, _ in batch.examples():
            near = self._neighbours[style]
            content, markers = delete(words, near)
            chance, *points = torch.rand(1 + len(markers)).tolist()
            if chance < self.parts.noise:
                choices = (near[marker] or [marker] for marker in markers)
                markers = [each[int(point * len(each))] for each, point in zip(choices, points, strict=True)]
            contents.append(content)
            attributes.append(list(chain(*markers)))
        generator = self.generator
        given = [
            generator.encode(generator.content, contents),
            generator.encode(generator.attribute, attributes),
        ]
        return {"loss": generator.nll(torch.cat(given, 1), batch)}

    def learn_markers(self, examples: list[Example]) -> list[Example]:
        """Find each style's markers and pool, and return the sentences with enough content."""
        parts, kept = self.parts, []
        found = find_markers(examples, parts.salience, parts.markers)
        self._neighbours = [neighbours(markers) for markers in found]
        for style, side in enumerate(self.sides):
            own = [(each, *delete(each[0], self._neighbours[style])) for each in examples if each[1] == style]
            own = [each for each in own if len(each[1]) >= parts.min_content] or own
            kept += [example for example, _, _ in own]
            # One sentence for each content, since equal contents would tie.
            pool = list(
                {tuple(content): list(chain(*markers)) for _, content, markers in own if markers}.items()
            )
            pool = pool[: parts.pool] or [((), [])]
            side.markers.fill(found[style])
            side.contents.fill([content for content, _ in pool])
            side.attributes.fill([attribute for _, attribute in pool])
        return kept

    def phases(self, material: Material) -> Iterator[Phase]:
        parts, generator, examples = self.parts, self.generator, self.learn_markers(material.target)
        generator.bias.data.copy_(log_frequencies((words for words, _, _ in examples), len(self.vocabulary)))
        dev = material.dev[:DEV_SENTENCES]
        for style, side in enumerate(self.sides):
            name = f"{self.styles[style]} language model"
            seed = derive_seed(material.seed, name)
            yield language_model_phase(
                name, side.language_model, material.target, dev, style, parts.language_model, seed
            )
        update = (
            Update.adam(self.loss, generator.parameters(), parts.adam)
            if parts.adam
            else Update(self.loss, torch.optim.Adadelta(generator.parameters(), rho=0.95))
        )
        draw = material.sampler("generator", examples, parts.batch_size)
        yield Phase("generator", parts.steps, draw, [update], material.selection)

    def _index(self, to: int) -> Index:
        if to not in self._indexes:
            generator, contents = self.generator, self.sides[to].contents.read()
            keys = [
                generator.encode(generator.content, contents[start : start + ENCODED_TOGETHER])
                for start in range(0, len(contents), ENCODED_TOGETHER)
            ]
            to_delete = set(map(tuple, self.sides[1 - to].markers.read()))
            self._indexes[to] = Index(to_delete, normalize(torch.cat(keys)), self.sides[to].attributes.read())
        return self._indexes[to]

    def rewrite(self, batch: Batch) -> list[list[int]]:
        return by_style(batch, self._rewrite)

    def _rewrite(self, to: int, batch: Batch) -> list[list[int]]:
        generator, index = self.generator, self._index(to)
        contents = [delete(words, index.to_delete)[0] for words, _, _ in batch.examples()]
        content, count = (
            generator.encode(generator.content, contents),
            min(self.parts.retrieved, len(index.keys)),
        )
        nearest = (content @ index.keys.T).topk(count).indices.flatten().tolist()
        attribute = generator.encode(generator.attribute, [index.attributes[row] for row in nearest])
        given = torch.cat([content.repeat_interleave(count, 0), attribute], 1)
        limits = (batch.lengths + EXTRA_WORDS).repeat_interleave(count)
        candidates = [
            [word for word in each if word != END]
            for each in generator.search(given, limits, self.settings.beam_width)
        ]
        fluency = torch.tensor(self.sides[to].language_model.log_probabilities(candidates))
        lengths = torch.tensor([len(each) for each in candidates])
        best = (fluency / (lengths + 1)).masked_fill(lengths == 0, -torch.inf).view(-1, count).argmax(1)
        return [candidates[row * count + choice] for row, choice in enumerate(best.tolist())]
