"""Finetune (Li et al. 2019): ControlGen's Eq. 4 on the source domain, then on the target."""

from collections.abc import Iterator, Sequence
from functools import partial

from restyle.config.settings import AutoencoderSettings
from restyle.data.vocabulary import Vocabulary
from restyle.methods.base import Material
from restyle.methods.controlgen import ControlGen
from restyle.training.phase import Phase


class Finetune(ControlGen):
    def __init__(self, settings: AutoencoderSettings, vocabulary: Vocabulary, styles: Sequence[str]) -> None:
        super().__init__(settings, vocabulary, styles)
        self.add_classifier("source")

    def phases(self, material: Material) -> Iterator[Phase]:
        self.begin(material)
        on_source = partial(self.loss, domain="source")
        yield from self.learn(material, material.source, on_source, prefix="source ", checked=False)
        yield from self.learn(material, material.target, self.loss)
