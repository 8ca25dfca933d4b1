"""Delete&Retrieve (Li et al. 2018)."""

from restyle.methods.declaration import Registration
from restyle.methods.delete_retrieve.settings import DeleteRetrieveSettings

REGISTRATION = Registration(
    label="Delete&Retrieve",
    summary="It deletes phrases of the old style, and puts in those of a like sentence (Li et al. 2018).",
    implementation="restyle.methods.delete_retrieve.method:DeleteRetrieve",
    settings=DeleteRetrieveSettings,
    uses_source=False,
    keeps="the sentences that it retrieves from, in weights.safetensors",
)
