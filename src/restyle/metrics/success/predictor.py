"""The judge of the kind `success`, which asks the pretrained models."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from restyle.metrics.declaration import Array
from restyle.metrics.success.features import features
from restyle.metrics.success.heads import fingerprint, shipped
from restyle.metrics.success.reader import Reader


@dataclass(frozen=True)
class Predictor:
    reader: Reader = field(default_factory=Reader)
    fingerprint: str = field(default_factory=fingerprint)

    def predict(self, outputs: Sequence[str], sources: Sequence[str], to: Sequence[str]) -> dict[str, Array]:
        """`similarity`, `p_content` and `p_grammar` of each output, and for sentiment `p_style`."""
        found = features(self.reader, outputs, sources, to)
        return {"similarity": np.clip(found["cosine"], 0, 1), **shipped().answers(found)}
