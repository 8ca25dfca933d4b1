"""CrossAlign (Shen et al. 2017)."""

from restyle.methods.crossalign.settings import CrossAlignSettings
from restyle.methods.declaration import Registration

REGISTRATION = Registration(
    label="CrossAlign",
    implementation="restyle.methods.crossalign.method:CrossAlign",
    settings=CrossAlignSettings,
    uses_source=False,
)
