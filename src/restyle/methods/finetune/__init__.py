"""Finetune (Li et al. 2019): ControlGen on the source, and then on the target."""

from restyle.methods.declaration import Registration
from restyle.methods.finetune.settings import FinetuneSettings
from restyle.methods.shared.jobs import WARM_START

REGISTRATION = Registration(
    label="Finetune",
    implementation="restyle.methods.finetune.method:Finetune",
    settings=FinetuneSettings,
    uses_source=True,
    classifiers=("target", "source"),
    stages=(WARM_START,),
    builds_on=("controlgen",),
)
