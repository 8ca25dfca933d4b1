"""ControlGen (Hu et al. 2017): an autoencoder with a style loss, on the target alone."""

from restyle.methods.declaration import Registration
from restyle.methods.shared.autoencoder_settings import AutoencoderSettings
from restyle.methods.shared.jobs import TARGET_CLASSIFIER

REGISTRATION = Registration(
    label="ControlGen",
    summary="An autoencoder that a style classifier steers, trained on the target alone (Hu et al. 2017).",
    implementation="restyle.methods.controlgen.method:ControlGen",
    settings=AutoencoderSettings,
    uses_source=False,
    stages=(TARGET_CLASSIFIER,),
)
