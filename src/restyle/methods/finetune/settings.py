"""Settings of Finetune."""

from typing import Literal

from pydantic import Field

from restyle.methods.shared.autoencoder_settings import (
    AutoencoderSettings,
    SourceStageSettings,
    StyleSettings,
)


class FinetuneSettings(AutoencoderSettings):
    manual_section = ("Finetune only", "")

    domains: tuple[Literal["source", "target"], ...] = Field(default=("source", "target"), min_length=1)
    """The domains that it learns from, the source first. With one, it is ControlGen on that domain."""
    source_stage: SourceStageSettings | None = None
    """Its `reconstruction_steps` and `style_steps` on the source. Empty: as many as on the target."""

    def learns_from(self, domain: str) -> bool:
        return domain in self.domains

    def departures(self) -> list[str]:
        stage = self.source_stage if self.learns_from("source") else None
        if not stage or stage.style_steps >= StyleSettings().steps:
            return super().departures()
        return [*super().departures(), stage.in_words()]
