"""DAST-C (Li et al. 2019, section 4.2): a source without style labels teaches reconstruction."""

from collections.abc import Iterator, Sequence

from torch import Tensor

from restyle.data.batches import SOURCE, TARGET, Batch
from restyle.data.vocabulary import Vocabulary
from restyle.methods.base import Material
from restyle.methods.dast_family import PairedSettings
from restyle.methods.dast_family.autoencoder import Autoencoder, Pass
from restyle.networks.devices import take
from restyle.networks.seq2seq import label_vectors
from restyle.training.phase import Losses, Phase

UNKNOWN_STYLE = 2


class DastC(Autoencoder):
    """DAST-C, which also reconstructs the source's sentences, under a third style vector."""

    capturable = True
    # A rewrite's style is known, and only the target's sentences get a style vector.
    pair_domain = TARGET

    def __init__(self, settings: PairedSettings, vocabulary: Vocabulary, styles: Sequence[str]) -> None:
        super().__init__(settings, vocabulary, styles)
        self.pair_weight = settings.pair_weight
        self.style_vectors = label_vectors(3, settings.network.condition_size, settings.network.glorot)
        self.add_classifier("target")

    def condition(self, styles: Tensor, domains: Tensor) -> Tensor:
        return take(self.style_vectors, styles.masked_fill(domains == SOURCE, UNKNOWN_STYLE))

    def loss(self, batch: Batch, with_style: bool) -> Losses:
        encoded, target = Pass(self, batch), batch.rows(TARGET)
        each = encoded.reconstruction(with_style)
        reconstruction = take(each, target).mean() + take(each, batch.rows(SOURCE)).mean()  # Eq. 2 and Eq. 5
        style = None
        if with_style:
            wanted = 1 - batch.styles[target]
            style = self.classifier("target").loss(encoded.transferred(target), wanted)  # Eq. 3
        return self.total(reconstruction, style)  # Eq. 6

    def phases(self, material: Material) -> Iterator[Phase]:
        self.begin(material)
        yield from self.learn(material, material.target + material.source, self.loss)
