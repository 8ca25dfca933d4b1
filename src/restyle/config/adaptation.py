"""Settings of the methods that learn from a source domain, beyond those that they share with ControlGen."""

from typing import Literal

from pydantic import Field, NonNegativeFloat

from restyle.config.settings import AutoencoderSettings


class FinetuneSettings(AutoencoderSettings):
    domains: tuple[Literal["source", "target"], ...] = Field(default=("source", "target"), min_length=1)
    """The domains that it learns from, the source first. With one, it is ControlGen on that domain."""

    def learns_from(self, domain: str) -> bool:
        return domain in self.domains


class DastCSettings(AutoencoderSettings):
    pair_weight: NonNegativeFloat = 0
    """Of the sequence-to-sequence loss on the pairs of a parallel source. 0 leaves it out."""


class DastSettings(DastCSettings):
    domain_vectors: bool = True
    """If false, the style vector takes their place."""
    domain_classifiers: bool = True
    """If false, one style classifier learns from both domains and guides both."""

    def shares_classifier(self, domain: str) -> bool:
        return self.domain_classifiers
