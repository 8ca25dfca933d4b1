"""CrossAlign (Shen et al. 2017)."""

from restyle.methods.crossalign.settings import CrossAlignSettings
from restyle.methods.declaration import Registration

REGISTRATION = Registration(
    label="CrossAlign",
    summary="An autoencoder whose rewrites a discriminator aligns with real sentences (Shen et al. 2017).",
    implementation="restyle.methods.crossalign.method:CrossAlign",
    settings=CrossAlignSettings,
    uses_source=False,
)
