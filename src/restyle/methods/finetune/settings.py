"""Settings of Finetune."""

from typing import Literal

from pydantic import Field

from restyle.methods.shared.autoencoder_settings import AutoencoderSettings


class FinetuneSettings(AutoencoderSettings):
    manual_section = ("Finetune only", "")

    domains: tuple[Literal["source", "target"], ...] = Field(default=("source", "target"), min_length=1)
    """The domains that it learns from, the source first. With one, it is ControlGen on that domain."""

    def learns_from(self, domain: str) -> bool:
        return domain in self.domains
