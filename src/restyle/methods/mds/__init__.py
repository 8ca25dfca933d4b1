"""The settings and registration of MDS (Fu et al. 2018). The defaults are its authors' code's."""

from pydantic import Field, NonNegativeFloat, PositiveInt

from restyle.methods.declaration import Registration
from restyle.methods.settings import MethodSettings
from restyle.networks.settings import OptimiserSettings
from restyle.settings import Strict, applying


class MdsParts(Strict):
    embedding_size: PositiveInt = 64
    """Width of the word vectors, and of the layer before the output."""
    size: PositiveInt = 32
    """Width of the encoder and of each decoder."""
    steps: PositiveInt = 104000
    """Training steps. The default is 30 epochs of Yelp."""
    batch_size: int = Field(default=128, ge=2, multiple_of=2)
    """Sentences in a step, half from each style."""
    weight: NonNegativeFloat = 1
    """Weight of the adversary's entropy in the encoder's loss, against reconstruction summed over words."""
    adam: OptimiserSettings | None = None
    """An [optimiser](#optimiser) in place of Adadelta. Empty: Adadelta, as the authors had it."""


class MdsSettings(MethodSettings):
    beam_width: PositiveInt = 5
    mds: MdsParts = MdsParts()

    def network_widths(self) -> tuple[int, int]:
        return self.mds.size, MdsParts().size

    def departures(self) -> list[str]:
        ours = self.mds
        phrases = {
            f"encoder and decoders {ours.size} wide (authors: 32)": ours.size != 32,
            "Adam in place of Adadelta": ours.adam,
            f"up to {ours.steps} steps (authors: about 104000 on Yelp)": ours.steps != MdsParts().steps,
            f"beam width {self.beam_width} (authors: 5)": self.beam_width != 5,
        }
        return applying(phrases) + super().departures()


REGISTRATION = Registration(
    label="MDS",
    summary="One encoder, with a decoder for each style (Fu et al. 2018).",
    implementation="restyle.methods.mds.method:Mds",
    settings=MdsSettings,
    uses_source=False,
)
