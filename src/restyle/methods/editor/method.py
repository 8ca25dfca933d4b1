from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path

import torch
from torch import Tensor

from restyle.data.batches import Batch
from restyle.data.vocabulary import Vocabulary
from restyle.methods.base import Material, Method
from restyle.methods.editor.critics import Critics
from restyle.methods.editor.filler import Filler
from restyle.methods.editor.guide import Guide
from restyle.methods.editor.learning import aligned, polarities
from restyle.methods.editor.reranking import Reranking
from restyle.methods.editor.search import Search
from restyle.methods.editor.settings import EditorSettings
from restyle.training.phase import Check, Phase, Update, Verdict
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

    def phases(self, material: Material) -> Iterator[Phase]:
        load_weights(self.filler, material.stages["filler"])
        if self.critics:
            # Before any phase, since a checkpoint holds their weights.
            self.critics.fetch(self.vocabulary)
        guide, settings = self.guide, self.settings.restyle.guide
        guide.polarity.copy_(polarity := polarities(material.target, len(self.vocabulary)))
        for name, examples, steps in (
            ("guide on the source", aligned(material.source, polarity), settings.source_steps),
            ("guide on the target", material.target, settings.steps),
        ):
            if examples:
                update = Update.adam(
                    lambda batch: {"loss": guide.loss(batch)}, guide.parameters(), settings.optimiser
                )
                yield Phase(name, steps, material.sampler(name, examples, settings.batch_size), [update])
        if self.critics:
            yield from self.critics.phases(material)

        def measure() -> Verdict:
            verdict = material.selection.measure()
            return Verdict(verdict.rank, {**verdict.values, "weight": round(float(self.weight), 6)})

        # Each weight is a checkpoint. The choice is the same wherever the dial will stand.
        weights, self.strength = self.settings.restyle.weights, 1
        check = Check(measure, every=1, patience=1)
        with self.critics.remembering() if self.critics else nullcontext():
            yield Phase("weight", len(weights), lambda step: self.weight.fill_(weights[step]), [], check)
        self.strength = self.settings.restyle.strength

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
