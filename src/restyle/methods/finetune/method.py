"""Finetune (Li et al. 2019): ControlGen's Eq. 4 on the source domain, then on the target."""

from collections.abc import Iterator, Sequence
from functools import partial

from restyle.data.vocabulary import Vocabulary
from restyle.methods.base import Material
from restyle.methods.controlgen.method import ControlGen
from restyle.methods.finetune.settings import FinetuneSettings
from restyle.training.phase import Phase


class Finetune(ControlGen):
    def __init__(self, settings: FinetuneSettings, vocabulary: Vocabulary, styles: Sequence[str]) -> None:
        super().__init__(settings, vocabulary, styles)
        self.add_classifier("source")
        self.source_stage = settings.source_stage

    def phases(self, material: Material) -> Iterator[Phase]:
        self.begin(material)
        on_target = self.settings.learns_from("target")
        if self.settings.learns_from("source"):
            loss = partial(self.loss, domain="source")
            yield from self.learn(
                material,
                material.source,
                loss,
                prefix="source ",
                checked=not on_target,
                stage=self.source_stage,
            )
        if on_target:
            yield from self.learn(material, material.target, self.loss)
