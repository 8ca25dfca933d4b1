"""CycleRL (Xu et al. 2018)."""

from restyle.methods.cyclerl.settings import CycleRlSettings
from restyle.methods.declaration import Registration

REGISTRATION = Registration(
    label="CycleRL",
    summary="It drops the words of style and writes new ones, rewarded for a round trip (Xu et al. 2018).",
    implementation="restyle.methods.cyclerl.method:CycleRl",
    settings=CycleRlSettings,
    uses_source=False,
)
