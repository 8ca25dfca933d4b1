"""The network with which SMAE finds a sentence's emotional words."""

from torch import Tensor, nn

from restyle.data.batches import Batch
from restyle.methods.shared.deleting_settings import DetectorSettings
from restyle.methods.shared.detectors import Detector
from restyle.networks.lstm import inside, reverse

GATE_SIZE = 100


class Gates(Detector):
    """SMAE's: a sigmoid for each word, on one LSTM's states in both directions."""

    def __init__(self, vocabulary_size: int, settings: DetectorSettings) -> None:
        super().__init__(vocabulary_size, settings)
        self.score = nn.Sequential(
            nn.Linear(settings.size, GATE_SIZE, bias=False), nn.Linear(GATE_SIZE, 1, bias=False)
        )

    def attend(self, batch: Batch) -> tuple[Tensor, Tensor]:
        vectors, lengths = self.embed(batch), batch.lengths
        states = self.layer(vectors) + reverse(self.layer(reverse(vectors, lengths)), lengths)
        return states, self.score(states)[:, :, 0].float().sigmoid() * inside(lengths, states.device)
