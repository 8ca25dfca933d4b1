"""DAST-C (Li et al. 2019): adaptation from a source without style labels."""

from restyle.methods.declaration import Registration
from restyle.methods.shared.autoencoder_settings import PairedSettings
from restyle.methods.shared.jobs import TARGET_CLASSIFIER, WARM_START

REGISTRATION = Registration(
    label="DAST-C",
    summary="ControlGen that also learns to copy a source's unlabelled text (Li et al. 2019).",
    implementation="restyle.methods.dast_c.method:DastC",
    settings=PairedSettings,
    uses_source=True,
    stages=(TARGET_CLASSIFIER, WARM_START),
    source_styles=False,
)
