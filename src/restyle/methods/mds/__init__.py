"""The multi-decoder model (Fu et al. 2018)."""

from restyle.methods.declaration import Registration
from restyle.methods.mds.settings import MdsSettings

REGISTRATION = Registration(
    label="MDS",
    summary="One encoder, with a decoder for each style (Fu et al. 2018).",
    implementation="restyle.methods.mds.method:Mds",
    settings=MdsSettings,
    uses_source=False,
)
