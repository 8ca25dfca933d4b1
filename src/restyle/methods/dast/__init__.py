"""DAST (Li et al. 2019): adaptation from a source that has the same styles."""

from restyle.methods.dast.settings import DastSettings
from restyle.methods.declaration import Registration
from restyle.methods.shared.jobs import SOURCE_CLASSIFIER, TARGET_CLASSIFIER, WARM_START

REGISTRATION = Registration(
    label="DAST",
    summary="ControlGen, trained together with a source that has the same styles (Li et al. 2019).",
    implementation="restyle.methods.dast.method:Dast",
    settings=DastSettings,
    uses_source=True,
    stages=(TARGET_CLASSIFIER, SOURCE_CLASSIFIER, WARM_START),
)
