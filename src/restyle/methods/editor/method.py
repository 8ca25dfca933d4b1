from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor

from restyle.data.batches import Batch, Example
from restyle.data.vocabulary import Vocabulary
from restyle.methods.base import Material, Method
from restyle.methods.editor.abstention import Abstention
from restyle.methods.editor.critics import Critics
from restyle.methods.editor.infiller import Infiller
from restyle.methods.editor.reranking import Reranking
from restyle.methods.editor.search import Search
from restyle.methods.editor.settings import EditorSettings
from restyle.methods.editor.style_classifier import StyleClassifier, style_chance
from restyle.methods.editor.training import guide_phases, labelled
from restyle.methods.shared.choosing import weight_phase
from restyle.methods.text import MAX_STRENGTH, Proposal, TextMaterial, proposal_for
from restyle.training.phase import Phase
from restyle.training.weights import load_weights, save_weights

STORED_APART = ("critics.classifier.network.", "critics.language_model.network.", "abstention.")
# Its alternatives are what it writes with the dial turned by these factors.
OTHER_STRENGTHS = (0.5, 2, 4)


class Editor(Method[EditorSettings]):
    """The method `restyle`: an infiller proposes edits, and a classifier says which change the style."""

    strength: float
    weight: Tensor
    """Of style in the search, as chosen on dev."""

    def __init__(self, settings: EditorSettings, vocabulary: Vocabulary, styles: Sequence[str]) -> None:
        super().__init__(settings, vocabulary, styles)
        self.filler = Infiller(len(vocabulary), settings.restyle.filler)
        self.guide = StyleClassifier(len(vocabulary), settings.restyle.guide)
        self.abstention = Abstention(vocabulary)
        self.strength = settings.restyle.strength
        pretrained = settings.restyle.pretrained
        self.critics = Critics(len(vocabulary), pretrained, settings.precision) if pretrained else None
        self.register_buffer("weight", torch.tensor(float(settings.restyle.weights[0])))

    def learning(
        self, target: list[Example], source: list[Example], filler: Path, seed: int
    ) -> Iterator[Phase]:
        """All but the choice of the weight. The `source` has the target's styles, or is empty."""
        load_weights(self.filler, filler)
        if self.critics:
            # Before any phase, since a checkpoint holds their weights.
            self.critics.fetch(self.vocabulary)
        yield from guide_phases(self.guide, target, source, self.settings.restyle.guide, seed)
        if self.critics:
            yield from self.critics.phases(target, seed)

    def learn_from_text(self, material: TextMaterial) -> Iterator[Phase]:
        yield from super().learn_from_text(replace(material, source=labelled(material.source, self.styles)))
        self.abstention.calibrate(self.guide, material.target, material.dev, self.styles)

    def phases(self, material: Material) -> Iterator[Phase]:
        yield from self.learning(material.target, material.source, material.stages["filler"], material.seed)
        # The choice is the same wherever the dial will stand.
        with self.dialled(1), self.critics.remembering() if self.critics else nullcontext():
            yield weight_phase(self.weight, self.settings.restyle.weights, material.selection)

    def odds(self, sentences: Sequence[str], to: Sequence[str]) -> list[float]:
        """The style classifier's log odds that each tokenised sentence has its style of `to`."""
        words = [self.vocabulary.encode(sentence) for sentence in sentences]
        return self.guide.odds(words, [self.style_number(style) for style in to])

    def needs_change(self, sentences: Sequence[str], to: str) -> list[bool]:
        return self.abstention.has_style(self.guide, sentences, 1 - self.style_number(to))

    def propose(
        self, sentences: Sequence[str], to: Sequence[str], alternatives: bool = False
    ) -> list[list[Proposal]]:
        found: list[dict[str, Proposal]] = [{} for _ in sentences]
        for factor in (1, *OTHER_STRENGTHS) if alternatives else (1,):
            with self.dialled(min(factor * self.strength, MAX_STRENGTH)):
                outputs = self.transfer(sentences, to)
            chances = map(style_chance, self.odds(outputs, to))
            for own, given, output, chance in zip(found, sentences, outputs, chances, strict=True):
                own.setdefault(output, proposal_for(given, output, chance))
        return [list(own.values()) for own in found]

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
        self.abstention.write(folder)
        if self.critics:
            self.critics.write(folder)

    def read_weights(self, folder: Path) -> None:
        if self.critics:
            self.critics.read(folder)
        self.abstention.read(folder)
        load_weights(self, folder, STORED_APART)
