"""Settings of DAST."""

from restyle.methods.shared.autoencoder_settings import PairedSettings, SourceStageSettings


class DastSettings(PairedSettings):
    manual_section = ("DAST only", "")

    domain_vectors: bool = True
    """If false, the style vector takes their place."""
    domain_classifiers: bool = True
    """If false, one style classifier learns from both domains and guides both."""
    source_stage: SourceStageSettings | None = None
    """The `reconstruction_steps` and `style_steps` that it first takes on the source alone. Empty: none."""

    def shares_classifier(self, domain: str) -> bool:
        return self.domain_classifiers

    def departures(self) -> list[str]:
        return super().departures() + ([self.source_stage.in_words()] if self.source_stage else [])
