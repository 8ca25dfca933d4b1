"""Settings of DAST."""

from restyle.methods.shared.autoencoder_settings import PairedSettings


class DastSettings(PairedSettings):
    manual_section = ("DAST only", "")

    domain_vectors: bool = True
    """If false, the style vector takes their place."""
    domain_classifiers: bool = True
    """If false, one style classifier learns from both domains and guides both."""

    def shares_classifier(self, domain: str) -> bool:
        return self.domain_classifiers
