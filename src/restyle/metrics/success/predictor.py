"""The judge of the kind `success`, which asks the pretrained models."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from restyle.metrics.declaration import Array
from restyle.metrics.success.features import features
from restyle.metrics.success.heads import fingerprint_for, predictions
from restyle.metrics.success.models import is_sentiment
from restyle.metrics.success.reader import Reader


@dataclass(frozen=True)
class Predictor:
    styles: Sequence[str]
    """Those that it will be asked about."""
    reader: Reader = field(default_factory=Reader)

    @property
    def fingerprint(self) -> str:
        return fingerprint_for(self.styles)

    def predict(self, outputs: Sequence[str], sources: Sequence[str], to: Sequence[str]) -> dict[str, Array]:
        """For sentiment they include `p_style`, and for other styles `p_meaning`."""
        return predictions(features(self.reader, outputs, sources, to, entailment=not is_sentiment(to)))
