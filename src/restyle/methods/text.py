"""The base of every method: something that learns from strings and rewrites strings."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any, Generic, NamedTuple, Self, TypeVar

from torch import nn

from restyle.data.corpus import Corpus, Dataset, Sentence, lower, stratified_order
from restyle.data.vocabulary import Vocabulary
from restyle.errors import RestyleError
from restyle.methods.settings import MethodSettings
from restyle.metrics.classifier_judge import Judge
from restyle.metrics.selection import dev_validation, selection
from restyle.training.checkpoint import load_weights, save_weights
from restyle.training.phase import Phase, Validation

SettingsT = TypeVar("SettingsT", bound=MethodSettings)
SentenceT = TypeVar("SentenceT")
PairT = TypeVar("PairT")

MAX_STRENGTH = 100


class Proposal(NamedTuple):
    text: str
    confidence: float
    """From 0 to 1. It orders one model's rewrites, and is not a calibrated probability."""


def proposal_for(sentence: str, output: str, style_chance: float = 1) -> Proposal:
    """Give a rewrite a confidence that grows with the words that it keeps. An unchanged sentence gets 0."""
    return Proposal(output, 0 if output == sentence else style_chance * kept_share(sentence, output))


def kept_share(sentence: str, output: str) -> float:
    """Return the share of both sentences' words that they have in common, in order."""
    return SequenceMatcher(None, sentence.split(), output.split(), autojunk=False).ratio()


def _recased(output: str, sentence: str) -> str:
    words, given = output.split(), sentence.split()
    matcher = SequenceMatcher(None, words, sentence.lower().split(), autojunk=False)
    for start, first, size in matcher.get_matching_blocks():
        words[start : start + size] = given[first : first + size]
    return " ".join(words)


@dataclass(frozen=True)
class BaseMaterial(Generic[SentenceT, PairT]):
    """All that a run may learn from, with its sentences as strings or as token ids."""

    target: list[SentenceT]
    """The training sentences of the target domain."""
    source: list[SentenceT]
    dev: list[SentenceT]
    selection: Validation
    """The validation that chooses a checkpoint on dev."""
    seed: int
    stages: Mapping[str, Path] = field(default_factory=dict)
    """The folder of each shared job that the run starts from, by the job's name."""
    selection_to: Sequence[Validation] = ()
    """For a method with a model for each direction: `selection` for each wanted style."""
    pairs: Sequence[PairT] = ()
    """The sentences of a parallel source, each with its rewrite."""
    target_pairs: Sequence[tuple[Sentence, Sentence]] = ()
    """The sentences of a parallel target as strings, each with its rewrite, in each direction to learn."""


@dataclass(frozen=True)
class TextMaterial(BaseMaterial[Sentence, tuple[Sentence, Sentence]]):
    """What a `TextMethod` learns from. Each sentence has a `style` and a tokenised `text`."""

    @classmethod
    def of(
        cls,
        method: "TextMethod[Any]",
        subset: Corpus,
        source: Corpus,
        target: Dataset,
        judge: Judge | None,
        seed: int,
        stages: Mapping[str, Path],
        pairs: Sequence[tuple[Sentence, Sentence]] = (),
    ) -> Self:
        """Gather a run's material. The judge stays inside the validations, out of the method's reach."""
        settings = method.settings.selection
        dev = stratified_order(target.split("dev"), 0)[: settings.sentences]
        dev = lower(dev) if target.is_cased else dev

        def transfer_cased(sentences: Sequence[str], to: Sequence[str]) -> list[str]:
            return [proposals[0].text for proposals in method.propose_cased(sentences, to)]

        both = dev_validation(transfer_cased if target.is_cased else method.transfer, target, judge, settings)
        inputs = ([sentence for sentence in dev if sentence.style != to] for to in method.styles)
        each = [selection(method.transfer, some, judge, settings) if judge else both for some in inputs]
        return cls(subset, source, dev, both, seed, stages, each, pairs, target.rewrites_within(subset))


class TextMethod(nn.Module, ABC, Generic[SettingsT]):
    """A method that works on strings, and so may have a tokeniser of its own.

    Its `vocabulary` holds the words of its training text. restyle uses it to bring ordinary writing to the
    form of that text.
    """

    final_phases = 1
    """How many of its last phases each choose a part of the final model on dev."""
    longest = 16
    """The number of tokens in its longest training sentence. Longer ones are rewritten in pieces."""
    knows_any_word = False
    """Whether it can rewrite a sentence that has no word of its corpus."""
    languages: Sequence[str] = ()
    """The languages of its target. A user's sentence in another language is left alone."""
    strength: float | None = None
    """How much content it trades for style, or None if the method has no such setting."""

    def __init__(self, settings: SettingsT, vocabulary: Vocabulary, styles: Sequence[str]) -> None:
        super().__init__()
        self.settings = settings
        self.vocabulary = vocabulary
        self.styles = tuple(styles)

    def learn_from_text(self, material: TextMaterial) -> Iterable[Phase]:
        """Learn, and return or yield any phases. Each is trained before the next is asked for.

        The last should have `material.selection` as its check. Otherwise the model is kept as it ends.
        """
        return ()

    @abstractmethod
    def transfer(self, sentences: Sequence[str], to: Sequence[str]) -> list[str]:
        """Rewrite each tokenised sentence in its style of `to`."""

    def propose(
        self, sentences: Sequence[str], to: Sequence[str], alternatives: bool = False
    ) -> list[list[Proposal]]:
        """Return each sentence's rewrite with a confidence, followed by any alternatives if asked."""
        pairs = zip(sentences, self.transfer(sentences, to), strict=True)
        return [[proposal_for(sentence, output)] for sentence, output in pairs]

    def propose_cased(self, sentences: Sequence[str], to: Sequence[str]) -> list[list[Proposal]]:
        """Propose rewrites of sentences with capitals, which training lacked. A kept word keeps its case."""
        found = self.propose([sentence.lower() for sentence in sentences], to)
        return [
            [each._replace(text=_recased(each.text, sentence)) for each in proposals]
            for sentence, proposals in zip(sentences, found, strict=True)
        ]

    def needs_change(self, sentences: Sequence[str], to: str) -> list[bool]:
        """Say which tokenised sentences of a user's text to rewrite. An experiment rewrites them all."""
        return [True] * len(sentences)

    def is_cut_off(self, sentence: str, output: str) -> bool:
        """Whether the output ended at the limit on its length. Such an output is not given to a user."""
        return False

    def configure(self, options: Mapping[str, str]) -> None:
        """Take the user's private options, which are never stored with a model."""
        if options:
            raise RestyleError(
                f"This model runs on your machine and asks no server, so it takes no {min(options)}."
            )

    def finish(self) -> None:
        """Delete what was kept so that a stopped command could go on. Called once its results are safe."""

    def origin(self) -> str:
        """Say for the model card what the model relies on, beyond its own weights and its base models."""
        return ""

    def usage(self) -> str:
        """Say what its rewrites have cost so far, if that is worth a line."""
        return ""

    def write_weights(self, folder: Path) -> None:
        save_weights(self, folder)

    def read_weights(self, folder: Path) -> None:
        load_weights(self, folder)

    def turn_dial(self, strength: float | None) -> None:
        """Set the strength. None leaves it as it is."""
        if strength is None:
            return
        if self.strength is None:
            raise RestyleError("This model has no strength to set, since its method has no dial.")
        if not 0 <= strength <= MAX_STRENGTH:
            raise RestyleError(f"The strength is {strength}, but must be from 0 to {MAX_STRENGTH}.")
        self.strength = strength

    @contextmanager
    def dialled(self, strength: float | None) -> Iterator[None]:
        """Set the strength within this context only."""
        before = self.strength
        self.turn_dial(strength)
        try:
            yield
        finally:
            self.strength = before

    def style_number(self, style: str) -> int:
        if style in self.styles:
            return self.styles.index(style)
        for number, each in enumerate(self.styles):
            if each.casefold() == style.strip().casefold():
                return number
        raise RestyleError(f"This model has no style '{style}'. Its styles are {' and '.join(self.styles)}.")
