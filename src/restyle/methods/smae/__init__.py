"""SMAE (Zhang et al. 2018)."""

from restyle.methods.declaration import Registration
from restyle.methods.shared.jobs import TARGET_CLASSIFIER
from restyle.methods.smae.settings import SmaeSettings

REGISTRATION = Registration(
    label="SMAE",
    summary="It drops the words of style, and writes from a memory of the new one (Zhang et al. 2018).",
    implementation="restyle.methods.smae.method:Smae",
    settings=SmaeSettings,
    uses_source=False,
    stages=(TARGET_CLASSIFIER,),
)
