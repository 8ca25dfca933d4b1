"""ControlGen (Hu et al. 2017) and Finetune, as the DAST paper gives them: one domain at a time."""

from collections.abc import Iterator, Sequence
from functools import partial

from torch import Tensor

from restyle.data.batches import Batch
from restyle.data.vocabulary import Vocabulary
from restyle.methods.base import Material
from restyle.methods.dast_family import AutoencoderSettings, FinetuneSettings
from restyle.methods.dast_family.autoencoder import Autoencoder
from restyle.networks.devices import take
from restyle.networks.seq2seq import label_vectors
from restyle.training.phase import Losses, Phase


class ControlGen(Autoencoder):
    """ControlGen as section 3 of the DAST paper gives it. It learns from the target domain alone."""

    capturable = True

    def __init__(self, settings: AutoencoderSettings, vocabulary: Vocabulary, styles: Sequence[str]) -> None:
        super().__init__(settings, vocabulary, styles)
        self.style_vectors = label_vectors(2, settings.network.condition_size, settings.network.glorot)
        self.add_classifier("target")

    def condition(self, styles: Tensor, domains: Tensor) -> Tensor:
        return take(self.style_vectors, styles)

    def loss(self, batch: Batch, with_style: bool, domain: str = "target") -> Losses:
        return self.loss_in_one_domain(self.classifier(domain), batch, with_style)

    def phases(self, material: Material) -> Iterator[Phase]:
        self.begin(material)
        yield from self.learn(material, material.target, self.loss)


class Finetune(ControlGen):
    """ControlGen, trained on the source domain and then on the target."""

    capturable = True

    def __init__(self, settings: FinetuneSettings, vocabulary: Vocabulary, styles: Sequence[str]) -> None:
        super().__init__(settings, vocabulary, styles)
        self.add_classifier("source")
        self.source_stage = settings.source_stage

    def phases(self, material: Material) -> Iterator[Phase]:
        self.begin(material)
        on_target = self.settings.learns_from("target")
        if self.settings.learns_from("source"):
            loss, stage = partial(self.loss, domain="source"), self.source_stage
            yield from self.learn(material, material.source, loss, "source ", not on_target, stage)
        if on_target:
            yield from self.learn(material, material.target, self.loss)
