"""The shared jobs that several methods start from."""

from typing import Any

from restyle.methods.declaration import SharedJob
from restyle.methods.shared.autoencoder_settings import FrozenClassifierSettings


def _classifier_settings(settings: Any) -> dict[str, object]:
    """In one class for all methods, since a folder is named after what differs from that class's defaults."""
    return {
        "classifier": FrozenClassifierSettings(**dict(settings.classifier)),
        "precision": settings.precision,
    }


WARM_START = SharedJob(
    "warm_start",
    "restyle.methods.shared.warm_start:warm_start_job",
    depends_on=("vocabulary", "network", "warm_start", "precision"),
    reads=("source",),
    needed=lambda settings: settings.warm_start.steps > 0,
)
TARGET_CLASSIFIER = SharedJob(
    "target_classifier",
    "restyle.methods.shared.style_classifier:classifier_job",
    depends_on=_classifier_settings,
    reads=("subset", "data"),
    needed=lambda settings: settings.shares_classifier("target"),
)
SOURCE_CLASSIFIER = SharedJob(
    "source_classifier",
    "restyle.methods.shared.style_classifier:classifier_job",
    depends_on=_classifier_settings,
    reads=("source", "data"),
    needed=lambda settings: settings.shares_classifier("source"),
)
