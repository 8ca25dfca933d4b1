"""An instruction model that is shown a few examples. Nothing is trained."""

from restyle.methods.declaration import Registration
from restyle.methods.prompted.settings import PromptedSettings

REGISTRATION = Registration(
    label="Prompted",
    summary="An instruction model is asked for each rewrite. Nothing is trained.",
    implementation="restyle.methods.prompted.method:Prompted",
    settings=PromptedSettings,
    uses_source=False,
    takes_pairs=True,
    is_prompted=True,
    keeps="a few of its sentences as examples, in examples.json",
)
