"""The settings and registration of CycleRL (Xu et al. 2018). The defaults are its authors' code's."""

from pydantic import NonNegativeInt, PositiveInt

from restyle.methods.declaration import Registration
from restyle.methods.settings import MethodSettings
from restyle.methods.shared import DetectorSettings, EmotionaliserSettings
from restyle.networks.settings import OptimiserSettings
from restyle.settings import Strict, applying


class AttentionSettings(DetectorSettings):
    steps: PositiveInt = 70000


class CycleSettings(Strict):
    steps: NonNegativeInt = 208000
    """Steps of the cycle. The default is 30 epochs of Yelp."""
    baseline: bool = False
    """Take the batch's mean reward from each sentence's."""
    adam: OptimiserSettings | None = None
    """An [optimiser](#optimiser) for the emotionaliser, in place of Adagrad."""
    neutraliser_adam: OptimiserSettings | None = None
    """An [optimiser](#optimiser) for the neutraliser, in place of Adagrad."""


class CycleRlParts(EmotionaliserSettings):
    steps: PositiveInt = 28000
    classifier: AttentionSettings = AttentionSettings()
    neutraliser: DetectorSettings = DetectorSettings()
    cycle: CycleSettings = CycleSettings()


class CycleRlSettings(MethodSettings):
    cyclerl: CycleRlParts = CycleRlParts()

    def network_widths(self) -> tuple[int, int]:
        return self.cyclerl.network_widths()

    def departures(self) -> list[str]:
        ours, cycle, theirs = self.cyclerl, self.cyclerl.cycle, CycleSettings().steps
        length = f"up to {cycle.steps} steps of the cycle (authors: about {theirs} on Yelp)"
        phrases = {length: cycle.steps != theirs, "a baseline for the reward": cycle.baseline}
        return ours.departures() + ours.classifier.departures() + applying(phrases) + super().departures()


REGISTRATION = Registration(
    label="CycleRL",
    summary="It drops the words of style and writes new ones, rewarded for a round trip (Xu et al. 2018).",
    implementation="restyle.methods.cyclerl.method:CycleRl",
    settings=CycleRlSettings,
    uses_source=False,
)
