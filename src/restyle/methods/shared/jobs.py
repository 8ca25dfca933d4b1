"""The shared jobs that several methods start from."""

from restyle.methods.declaration import SharedJob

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
    depends_on=("classifier", "precision"),
    reads=("subset", "data"),
    needed=lambda settings: settings.shares_classifier("target"),
)
SOURCE_CLASSIFIER = SharedJob(
    "source_classifier",
    "restyle.methods.shared.style_classifier:classifier_job",
    depends_on=("classifier", "precision"),
    reads=("source", "data"),
    needed=lambda settings: settings.shares_classifier("source"),
)
