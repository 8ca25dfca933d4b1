from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path

import torch
from torch import Tensor

from restyle.data.batches import Batch, Example
from restyle.data.vocabulary import Vocabulary
from restyle.methods.base import Material, Method
from restyle.methods.editor.critics import Critics
from restyle.methods.editor.filler import Filler
from restyle.methods.editor.guide import Guide
from restyle.methods.editor.learning import guide_phases, weight_phase
from restyle.methods.editor.reranking import Reranking
from restyle.methods.editor.search import Search
from restyle.methods.editor.settings import EditorSettings
from restyle.training.phase import Phase
from restyle.training.weights import load_weights, save_weights

STORED_APART = ("critics.classifier.network.", "critics.language_model.network.")


class Editor(Method[EditorSettings]):
    """The method `restyle`: a filler proposes edits, and a guide says which of them change the style."""

    strength: float
    weight: Tensor
    """Of style in the search, as chosen on dev."""

    def __init__(self, settings: EditorSettings, vocabulary: Vocabulary, styles: Sequence[str]) -> None:
        super().__init__(settings, vocabulary, styles)
        self.filler = Filler(len(vocabulary), settings.restyle.filler)
        self.guide = Guide(len(vocabulary), settings.restyle.guide)
        self.strength = settings.restyle.strength
        pretrained = settings.restyle.pretrained
        self.critics = Critics(len(vocabulary), pretrained, settings.precision) if pretrained else None
        self.register_buffer("weight", torch.tensor(float(settings.restyle.weights[0])))

    def learning(
        self, target: list[Example], source: list[Example], filler: Path, seed: int
    ) -> Iterator[Phase]:
        """All but the choice of the weight."""
        load_weights(self.filler, filler)
        if self.critics:
            # Before any phase, since a checkpoint holds their weights.
            self.critics.fetch(self.vocabulary)
        yield from guide_phases(self.guide, target, source, self.settings.restyle.guide, seed)
        if self.critics:
            yield from self.critics.phases(target, seed)

    def phases(self, material: Material) -> Iterator[Phase]:
        yield from self.learning(material.target, material.source, material.stages["filler"], material.seed)
        # The choice is the same wherever the dial will stand.
        self.strength = 1
        with self.critics.remembering() if self.critics else nullcontext():
            yield weight_phase(self.weight, self.settings.restyle.weights, material.selection)
        self.strength = self.settings.restyle.strength

    def odds(self, sentences: Sequence[str], to: Sequence[str]) -> list[float]:
        """The guide's log odds that each tokenised sentence has its style of `to`."""
        words = [self.vocabulary.encode(sentence) for sentence in sentences]
        return self.guide.odds(words, [self.style_number(style) for style in to])

    def rewrite(self, batch: Batch) -> list[list[int]]:
        search = self.settings.restyle.search
        search = search.model_copy(update={"width": max(search.width, self.settings.beam_width)})
        parts = self.filler, self.guide, search, self.strength * float(self.weight)
        if not self.critics:
            return Search(*parts)(batch)
        with self.critics.remembering():
            return Reranking(*parts, self.critics)(batch)

    def write_weights(self, folder: Path) -> None:
        save_weights(self, folder, STORED_APART)
        if self.critics:
            self.critics.write(folder)

    def read_weights(self, folder: Path) -> None:
        if self.critics:
            self.critics.read(folder)
        load_weights(self, folder, STORED_APART)
