"""The settings and registration of CrossAlign (Shen et al. 2017). The defaults are its authors' code's."""

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from restyle.methods.declaration import Registration
from restyle.methods.settings import MethodSettings
from restyle.networks.settings import NetworkSettings, OptimiserSettings
from restyle.settings import Probability, Strict, applying


class CriticSettings(Strict):
    widths: tuple[PositiveInt, ...] = Field(default=(1, 2, 3, 4, 5), min_length=1)
    """Decoder states under each convolution."""
    filters: PositiveInt = 128
    """Filters of each width."""
    dropout: Probability = 0.5
    """Drop probability of the pooled features."""
    optimiser: OptimiserSettings = OptimiserSettings()


class CrossAlignParts(Strict):
    steps: PositiveInt = 83000
    """Training steps. The default is 20 epochs of Yelp."""
    batch_size: int = Field(default=128, ge=2, multiple_of=2)
    """Sentences in a step, half from each style."""
    optimiser: OptimiserSettings = OptimiserSettings()
    weight: NonNegativeFloat = 1
    """Weight of the adversarial loss, against reconstruction summed over a sentence's words."""
    gate: PositiveFloat = 1.2
    """The adversarial loss counts only while both discriminators' losses are below this. Chance is 1.39."""
    temperature: PositiveFloat = 0.1
    """Temperature of the Gumbel softmax that stands for a transferred word."""
    through_words: bool = True
    """The adversarial gradient passes through those soft words. In a decoder that copies well it explodes."""
    shuffle: NonNegativeFloat = 4
    """In training the encoder reads words in the order of their position plus noise up to this."""
    discriminator: CriticSettings = CriticSettings()
    head_start: NonNegativeInt = 0
    """Steps of reconstruction alone, before the discriminators begin. They cost less than half as much."""
    head_start_optimiser: OptimiserSettings = OptimiserSettings()


class CrossAlignSettings(MethodSettings):
    beam_width: PositiveInt = 8
    network: NetworkSettings = NetworkSettings()
    crossalign: CrossAlignParts = CrossAlignParts()

    def network_widths(self) -> tuple[int, int]:
        return self.network.decoder_size, NetworkSettings().decoder_size

    def departures(self) -> list[str]:
        ours, network = self.crossalign, self.network
        width = network.decoder_size
        phrases = {
            f"encoder and decoder {width} wide (authors: 700)": width != 700,
            "tied embeddings": network.tie_embeddings,
            "sampled softmax": network.sampled_softmax,
            f"the adversarial loss counts below {ours.gate:g} (authors: 1.2)": ours.gate != 1.2,
            "no gradient through the soft words": not ours.through_words,
            f"{ours.head_start} steps of reconstruction first": ours.head_start,
            f"up to {ours.steps} steps (authors: about 83000 on Yelp)": ours.steps != CrossAlignParts().steps,
            f"beam width {self.beam_width} (authors: 8)": self.beam_width != 8,
        }
        return applying(phrases) + super().departures()


REGISTRATION = Registration(
    label="CrossAlign",
    summary="An autoencoder whose rewrites a discriminator aligns with real sentences (Shen et al. 2017).",
    implementation="restyle.methods.crossalign.method:CrossAlign",
    settings=CrossAlignSettings,
    uses_source=False,
)
