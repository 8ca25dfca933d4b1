"""DAST (Li et al. 2019, section 4.3): shared styles, with a vector and a style classifier for each domain."""

from collections.abc import Iterator, Sequence

import torch
from torch import Tensor

from restyle.config.settings import AutoencoderSettings
from restyle.data.batches import SOURCE, TARGET, Batch
from restyle.data.vocabulary import Vocabulary
from restyle.methods.autoencoder import Autoencoder, Pass, vectors
from restyle.methods.base import Material
from restyle.networks.devices import take
from restyle.training.phase import Losses, Phase


class Dast(Autoencoder):
    def __init__(self, settings: AutoencoderSettings, vocabulary: Vocabulary, styles: Sequence[str]) -> None:
        super().__init__(settings, vocabulary, styles)
        self.style_vectors = vectors(2, settings.network.style_size)
        self.domain_vectors = vectors(2, settings.network.domain_size)
        self.add_classifier("target")
        self.add_classifier("source")

    def condition(self, styles: Tensor, domains: Tensor) -> Tensor:
        return torch.cat([take(self.style_vectors, styles), take(self.domain_vectors, domains)], 1)

    def loss(self, batch: Batch, with_style: bool) -> Losses:
        encoded, source, target = Pass(self, batch), batch.rows(SOURCE), batch.rows(TARGET)
        each = encoded.reconstruction()
        reconstruction = take(each, source).mean() + take(each, target).mean()  # Eq. 7
        style = None
        if with_style:  # Eq. 8
            transferred, wanted = encoded.transferred(), 1 - batch.styles
            style = self.classifier("source").loss(transferred.select(source), wanted[source])
            style = style + self.classifier("target").loss(transferred.select(target), wanted[target])
        return self.total(reconstruction, style)  # Eq. 9

    def phases(self, material: Material) -> Iterator[Phase]:
        self.begin(material)
        yield from self.learn(material, material.target + material.source, self.loss)
