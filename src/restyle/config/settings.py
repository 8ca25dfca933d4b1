"""What decides how a model or a judge is trained. The defaults are the paper's, else its authors' code's."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, field_validator

from restyle.config.base import Probability, Strict, applying, unwritten_default
from restyle.config.extras import Extra

Precision = Literal["auto", "fp32", "bf16"]


class OptimiserSettings(Strict):
    learning_rate: PositiveFloat = 5e-4
    """Adam's step size."""
    betas: tuple[Probability, Probability] = (0.5, 0.999)
    """Adam's decay rates."""
    clip: PositiveFloat = 30
    """Largest global norm of a gradient."""
    warm_up: Probability = 0
    """Share of a phase, at its start, in which the step size rises from zero."""
    cool_down: float = Field(default=0, ge=0, le=1)
    """Share of a phase, at its end, in which the step size falls to zero."""


class VocabularySettings(Strict):
    size: PositiveInt | None = None
    """Most words taken from each domain, commonest first. Empty: no limit."""
    min_count: PositiveInt = 1
    """A word that is rarer than this in a domain is not taken from it."""


class ClassifierSettings(Strict):
    embedding_size: PositiveInt = 100
    """Width of the classifier's own word vectors."""
    widths: tuple[PositiveInt, ...] = Field(default=(1, 2, 3, 4, 5), min_length=1)
    """Words under each convolution."""
    filters: PositiveInt = 128
    """Filters of each width."""
    dropout: Probability = 0.5
    """Drop probability of the pooled features."""
    word_dropout: Probability = 0
    """Probability that a training word is replaced by the unknown word."""
    steps: PositiveInt = 3000
    """Training steps."""
    batch_size: int = Field(default=128, ge=2, multiple_of=2)
    """Sentences in a step, half from each class."""
    optimiser: OptimiserSettings = OptimiserSettings()


class JudgeSettings(ClassifierSettings):
    vocabulary: VocabularySettings = VocabularySettings(min_count=2)
    check_every: PositiveInt = 250
    """Steps between checks of dev accuracy. The best checkpoint is kept."""
    seed: NonNegativeInt = 0
    """Seed of the judge, which is the same for all runs."""


class NetworkSettings(Strict):
    embedding_size: PositiveInt = 100
    """Width of the word vectors, which the encoder and decoder share."""
    content_size: PositiveInt = 500
    """Width of the encoder."""
    style_size: PositiveInt = 150
    """Width of a style vector. The decoder is as wide as content, style and domain together."""
    domain_size: PositiveInt = 50
    """Width of a domain vector. Methods that have none add this to the style vector."""
    dropout: Probability = 0.5
    """Drop probability of both GRUs' inputs and of the decoder's output."""
    tie_embeddings: bool = False
    """Score words by their embeddings, after a projection, in place of a full-width output layer."""
    reverse_input: bool = False
    """The encoder reads from right to left, which shortens the path to the first words decoded."""
    sampled_softmax: PositiveInt | None = None
    """Approximation: train on the batch's words, this many commonest, and as many at random. Empty: all."""

    @property
    def condition_size(self) -> int:
        return self.style_size + self.domain_size

    @property
    def decoder_size(self) -> int:
        return self.content_size + self.condition_size


class SelectionSettings(Strict):
    threshold: float = Field(default=90, ge=0, le=100)
    """Dev S-acc that a checkpoint needs before its self-BLEU counts."""
    check_every: PositiveInt = 1000
    """Steps between checks on dev."""
    sentences: int | None = Field(default=None, ge=2)
    """Dev sentences in a check. Empty: all."""
    patience: PositiveInt | None = unwritten_default(None)
    """End training after this many checks without a better checkpoint. Empty: never."""


class MethodSettings(Strict):
    """What every method has."""

    vocabulary: VocabularySettings = VocabularySettings()
    selection: SelectionSettings = SelectionSettings()
    copy_unknown: bool = False
    """Put the input's unknown words, in order, where the output has the unknown word."""
    beam_width: PositiveInt = 1
    """Hypotheses kept while decoding. 1 is greedy."""
    precision: Precision = "auto"
    """Of matrix products in training. `auto` is bf16 where the hardware computes it natively, else fp32."""

    @classmethod
    def own(cls, values: Mapping[str, Any]) -> dict[str, Any]:
        """Without the keys that belong to other methods."""
        return {key: value for key, value in values.items() if key in cls.model_fields}

    def departures(self) -> list[str]:
        """How the run differs from its paper, for the notes under a table."""
        phrases = {
            f"at most {self.vocabulary.size} words a domain": self.vocabulary.size,
            "unknown words copied from the input": self.copy_unknown,
        }
        return applying(phrases)

    def network_widths(self) -> tuple[int, int] | None:
        """The width of the network that writes, and its width in the method's paper, if it has one."""
        return None

    def own_modules(self) -> list[str]:
        """The user's modules that training imports. A change to one reruns the run."""
        return []

    def extra(self) -> Extra | None:
        """The optional part of the package that the run needs."""
        return None

    def learns_from(self, domain: str) -> bool:
        """Whether the run reads the sentences of its `target`, or of its `source`."""
        return True

    def shares_classifier(self, domain: str) -> bool:
        """Whether it takes the shared style classifier of that domain, if its method has one."""
        return self.learns_from(domain)


class ReconstructionSettings(Strict):
    steps: NonNegativeInt = 28350
    """Steps of reconstruction alone, before the style loss is added."""
    optimiser: OptimiserSettings = OptimiserSettings()
    patience: PositiveInt | None = None
    """End the phase after this many checks without better dev reconstruction. Empty: never."""
    check_every: PositiveInt = 1000
    """Steps between those checks."""
    noise: Probability = unwritten_default(0)
    """Share of the words that the decoder reads in this phase which are replaced by random ones."""


class StyleSettings(Strict):
    steps: PositiveInt = 28350
    """Steps of reconstruction and style loss together."""
    optimiser: OptimiserSettings = OptimiserSettings()
    weight: NonNegativeFloat = 1
    """Weight of the style loss, against reconstruction summed over a sentence's words."""
    temperature: PositiveFloat = 1
    """Of the softmax that carries the straight-through gradient."""
    greedy: bool = False
    """Decode for the classifier as at test time: the likeliest word, not a sampled one, and no dropout."""


class WarmStartSettings(Strict):
    steps: NonNegativeInt = 0
    """Steps of source reconstruction without style labels, shared by the runs that have a source."""
    batch_size: int = Field(default=128, ge=2, multiple_of=2)
    """Sentences in a step."""
    optimiser: OptimiserSettings = OptimiserSettings()


class AutoencoderSettings(MethodSettings):
    """ControlGen, Finetune, DAST-C and DAST."""

    network: NetworkSettings = NetworkSettings()
    classifier: ClassifierSettings = ClassifierSettings()
    batch_size: int = Field(default=128, ge=4)
    """Sentences in a step, split equally between the styles, and between the domains if it has both."""
    warm_start: WarmStartSettings = WarmStartSettings()
    reconstruction: ReconstructionSettings = ReconstructionSettings()
    style: StyleSettings = StyleSettings()

    @field_validator("batch_size")
    @classmethod
    def _splits_in_four(cls, size: int) -> int:
        if size % 4:
            raise ValueError(f"{size} cannot be split equally between two domains and two styles")
        return size

    def network_widths(self) -> tuple[int, int]:
        return self.network.decoder_size, NetworkSettings().decoder_size

    def departures(self) -> list[str]:
        network, paper = self.network, AutoencoderSettings()
        sizes = (network.content_size, network.decoder_size)
        steps = (self.reconstruction.steps, self.style.steps)
        paper_steps = (paper.reconstruction.steps, paper.style.steps)
        phrases = {
            "encoder {} and decoder {} wide (paper: 500 and 700)".format(*sizes): sizes != (500, 700),
            f"beam width {self.beam_width}": self.beam_width > 1,
            "smaller classifiers": self.classifier.filters < paper.classifier.filters,
            "tied embeddings": network.tie_embeddings,
            "reversed input": network.reverse_input,
            "sampled softmax": network.sampled_softmax,
            "the style loss chooses among the sampled words": network.sampled_softmax,
            "noise in the decoder's inputs before the style loss begins": self.reconstruction.noise,
            "greedy words in the style loss": self.style.greedy,
            f"a warm start of {self.warm_start.steps} steps on the source": self.warm_start.steps,
            "up to {} + {} steps (authors: {} + {})".format(*steps, *paper_steps): steps != paper_steps,
        }
        return applying(phrases) + super().departures()


class WarmStartJob(Strict):
    """All that the shared warm start depends on."""

    vocabulary: VocabularySettings
    network: NetworkSettings
    warm_start: WarmStartSettings
    precision: Precision
    seed: int


class ClassifierJob(Strict):
    """All that a shared style classifier depends on, apart from its sentences."""

    classifier: ClassifierSettings
    precision: Precision
    seed: int
