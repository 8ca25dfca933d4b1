"""What every method is."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, TypeVar

import torch
from torch import nn

from restyle.config.settings import MethodSettings
from restyle.data.batches import Batch, Example, Pair, Sampler, by_length
from restyle.data.vocabulary import Vocabulary
from restyle.errors import RestyleError
from restyle.training.loop import derive_seed
from restyle.training.phase import Check, Phase
from restyle.training.weights import load_weights, save_weights

SettingsT = TypeVar("SettingsT", bound=MethodSettings)

# An output may be this many words longer than its input.
EXTRA_WORDS = 5
MAX_STRENGTH = 100


def by_style(batch: Batch, rewrite: Callable[[int, Batch], list[list[int]]]) -> list[list[int]]:
    """Rewrite a batch with a network for each wanted style."""
    examples = batch.examples()
    outputs: dict[int, list[int]] = {}
    for to, places in batch.of_each_style():
        rows = places.tolist()
        outputs |= dict(zip(rows, rewrite(to, Batch.of([examples[row] for row in rows])), strict=True))
    return [outputs[row] for row in range(len(examples))]


@dataclass(frozen=True)
class Material:
    """All that a run may learn from, and the check that chooses its checkpoint."""

    target: list[Example]
    source: list[Example]
    dev: list[Example]
    selection: Check
    seed: int
    warm_start: Path | None = None
    classifiers: Mapping[str, Path] = field(default_factory=dict)
    """The shared style classifiers that the method's registration asks for, by domain."""
    stages: Mapping[str, Path] = field(default_factory=dict)
    """The other shared results that it asks for, by name."""
    selection_to: Sequence[Check] = ()
    """For a method with a model for each direction: `selection` for each wanted style."""
    pairs: Sequence[Pair] = ()
    """Of a parallel source, in both directions."""

    def sampler(self, phase: str, examples: list[Example], size: int) -> Sampler:
        return Sampler(examples, size, derive_seed(self.seed, phase))


class Method(nn.Module, ABC, Generic[SettingsT]):
    """Networks, the phases that train them, and how they rewrite a batch."""

    final_phases = 1
    """The last phases, each of which chooses a part of the final model on dev."""
    longest = 16
    """Tokens in its longest training sentence. Longer ones are rewritten in pieces."""
    strength: float | None = None
    """If it has a dial that trades content for style: where that stands."""

    def __init__(self, settings: SettingsT, vocabulary: Vocabulary, styles: Sequence[str]) -> None:
        super().__init__()
        self.settings = settings
        self.vocabulary = vocabulary
        self.styles = tuple(styles)

    @abstractmethod
    def phases(self, material: Material) -> Iterator[Phase]:
        """Each is trained before the next is asked for. The last has `material.selection` as its check."""

    @abstractmethod
    def rewrite(self, batch: Batch) -> list[list[int]]:
        """Word numbers of each sentence in the style that `batch.styles` asks for."""

    def write_weights(self, folder: Path) -> None:
        save_weights(self, folder)

    def read_weights(self, folder: Path) -> None:
        load_weights(self, folder)

    def turn_dial(self, strength: float | None) -> None:
        """None leaves it as it is."""
        if strength is None:
            return
        if self.strength is None:
            raise RestyleError("This model has no strength to set. Those of the method restyle have.")
        if not 0 <= strength <= MAX_STRENGTH:
            raise RestyleError(f"The strength is {strength}, but must be from 0 to {MAX_STRENGTH}.")
        self.strength = strength

    def style_number(self, style: str) -> int:
        folded = [each.casefold() for each in self.styles]
        if style not in self.styles and style.strip().casefold() not in folded:
            raise RestyleError(
                f"This model has no style '{style}'. Its styles are {' and '.join(self.styles)}."
            )
        return self.styles.index(style) if style in self.styles else folded.index(style.strip().casefold())

    @torch.no_grad()
    def transfer(self, sentences: Sequence[str], to: Sequence[str]) -> list[str]:
        """Rewrite each tokenised sentence in its style of `to`. An empty sentence stays empty."""
        examples = [
            (self.vocabulary.encode(sentence), self.style_number(style), 0)
            for sentence, style in zip(sentences, to, strict=True)
        ]
        outputs = [""] * len(sentences)
        for places, batch in by_length(examples):
            for place, words in zip(places, self.rewrite(batch), strict=True):
                outputs[place] = self.vocabulary.decode(
                    words, sentences[place] if self.settings.copy_unknown else ""
                )
        return outputs
