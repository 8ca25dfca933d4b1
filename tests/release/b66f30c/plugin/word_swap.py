"""Learn a weight for each word, then swap the word that most opposes the wanted style."""

from collections.abc import Iterator
from typing import Any

import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from restyle.plugins import (
    Batch,
    Material,
    Method,
    MethodSettings,
    OptimiserSettings,
    Phase,
    Registration,
    Update,
)


class Settings(MethodSettings):
    swap_steps: int = 500


class WordSwap(Method[Settings]):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.weights = torch.nn.Embedding(len(self.vocabulary), 1, padding_idx=0)
        torch.nn.init.zeros_(self.weights.weight)

    def loss(self, batch: Batch) -> dict[str, torch.Tensor]:
        odds = self.weights(batch.words.to(self.weights.weight.device)).sum((1, 2))
        return {"loss": binary_cross_entropy_with_logits(odds, batch.styles.to(odds))}

    def phases(self, material: Material) -> Iterator[Phase]:
        draw = material.sampler("weights", material.target, 64)
        update = Update.adam(self.loss, self.parameters(), OptimiserSettings(learning_rate=0.02))
        yield Phase("weights", self.settings.swap_steps, draw, [update], material.selection)

    def rewrite(self, batch: Batch) -> list[list[int]]:
        outputs = []
        for words, wanted, _ in batch.examples():
            towards = self.weights.weight[:, 0] * (1 if wanted else -1)
            words[int(towards[words].argmin())] = int(towards.argmax())
            outputs.append(words)
        return outputs


REGISTRATION = Registration("Word swap", "word_swap:WordSwap", Settings, uses_source=False)
