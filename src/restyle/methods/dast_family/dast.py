"""DAST (Li et al. 2019, section 4.3): shared styles, with a vector and a style classifier for each domain."""

from collections.abc import Iterator, Sequence
from functools import partial

import torch
from torch import Tensor

from restyle.data.batches import SOURCE, TARGET, Batch
from restyle.data.vocabulary import Vocabulary
from restyle.methods.base import Material
from restyle.methods.dast_family import DastSettings
from restyle.methods.dast_family.autoencoder import Autoencoder, Pass
from restyle.networks.devices import take
from restyle.networks.seq2seq import label_vectors
from restyle.networks.textcnn import TextCnn
from restyle.training.phase import Losses, Phase, classifier_phase


class Dast(Autoencoder):
    """DAST, which learns both losses on both domains at once."""

    capturable = True

    def __init__(self, settings: DastSettings, vocabulary: Vocabulary, styles: Sequence[str]) -> None:
        super().__init__(settings, vocabulary, styles)
        network, own_vectors = settings.network, settings.domain_vectors
        self.pair_weight, self.source_stage = settings.pair_weight, settings.source_stage
        style_size = network.style_size if own_vectors else network.condition_size
        self.style_vectors = label_vectors(2, style_size, network.glorot)
        self.domain_vectors = label_vectors(2, network.domain_size, network.glorot) if own_vectors else None
        for name in ("target", "source") if settings.domain_classifiers else ("both",):
            self.add_classifier(name)

    def classifier_of(self, domain: str) -> TextCnn:
        return self.classifier(domain if domain in self.classifiers else "both")

    def condition(self, styles: Tensor, domains: Tensor) -> Tensor:
        style = take(self.style_vectors, styles)
        if self.domain_vectors is None:
            return style
        return torch.cat([style, take(self.domain_vectors, domains)], 1)

    def loss(self, batch: Batch, with_style: bool) -> Losses:
        encoded, source, target = Pass(self, batch), batch.rows(SOURCE), batch.rows(TARGET)
        each = encoded.reconstruction(with_style)
        reconstruction = take(each, source).mean() + take(each, target).mean()  # Eq. 7
        style = None
        if with_style:  # Eq. 8
            transferred, wanted = encoded.transferred(), 1 - batch.styles
            on_source = self.classifier_of("source").loss(transferred.select(source), wanted[source])
            on_target = self.classifier_of("target").loss(transferred.select(target), wanted[target])
            style = on_source + on_target
        return self.total(reconstruction, style)  # Eq. 9

    def phases(self, material: Material) -> Iterator[Phase]:
        self.begin(material)
        both, settings = material.target + material.source, self.settings.classifier
        if "both" in self.classifiers:
            draw = material.sampler("classifier", both, settings.batch_size)
            schedule = settings.for_corpus(len(both))
            yield classifier_phase(
                "classifier", self.classifier("both"), draw, schedule, cuda_graph=self.cuda_graph
            )
        if stage := self.source_stage:
            loss = partial(self.loss_in_one_domain, self.classifier_of("source"))
            yield from self.learn(material, material.source, loss, "source ", checked=False, stage=stage)
        yield from self.learn(material, both, self.loss)
