"""Finetune (Li et al. 2019): ControlGen on the source, and then on the target."""

from restyle.methods.declaration import Registration
from restyle.methods.finetune.settings import FinetuneSettings
from restyle.methods.shared.jobs import SOURCE_CLASSIFIER, TARGET_CLASSIFIER, WARM_START

REGISTRATION = Registration(
    label="Finetune",
    summary="ControlGen, trained first on the source and then on the target (Li et al. 2019).",
    implementation="restyle.methods.finetune.method:Finetune",
    settings=FinetuneSettings,
    uses_source=True,
    stages=(TARGET_CLASSIFIER, SOURCE_CLASSIFIER, WARM_START),
    builds_on=("controlgen",),
)
