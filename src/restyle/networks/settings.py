"""Settings of the shared networks, and of the optimisers that train them."""

from typing import Literal

from pydantic import Field, PositiveFloat, PositiveInt

from restyle.settings import Probability, Strict

Precision = Literal["auto", "fp32", "tf32", "bf16"]
# The default of `cuda_graph`. It is off until tests/gpu/test_graph.py has passed on a real GPU.
CUDA_GRAPH = False


class OptimiserSettings(Strict):
    learning_rate: PositiveFloat = 5e-4
    """Adam's step size."""
    betas: tuple[Probability, Probability] = (0.5, 0.999)
    """Adam's decay rates."""
    clip: PositiveFloat | None = 30
    """Largest global norm of a gradient. Empty: no clipping."""
    warm_up: Probability = 0
    """Share of a phase, at its start, in which the step size rises from zero."""
    cool_down: float = Field(default=0, ge=0, le=1)
    """Share of a phase, at its end, in which the step size falls to zero."""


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
    glorot: bool = False
    """Draw the first weights as the DAST authors' code does, from Glorot's uniform distribution."""
    padded_encoder: bool = False
    """The DAST authors' encoder: it is as wide as the decoder, and reads padding up to the 19th position."""

    @property
    def condition_size(self) -> int:
        return self.style_size + self.domain_size

    @property
    def decoder_size(self) -> int:
        return self.content_size + self.condition_size


class PlainAdam(OptimiserSettings):
    learning_rate: PositiveFloat = 1e-3
    betas: tuple[Probability, Probability] = (0.9, 0.999)
    clip: PositiveFloat | None = 5


class LanguageModelSettings(Strict):
    size: PositiveInt = 50
    """Width of its two GRU layers."""
    dropout: Probability = 0
    """Drop probability of its word vectors and its output."""
    steps: PositiveInt = 35000
    """Training steps for each style."""
    batch_size: PositiveInt = 32
    """Sentences in a step."""
    check_every: PositiveInt = 1000
    """Steps between checks of dev perplexity. The best checkpoint is kept."""
    patience: PositiveInt | None = None
    """End after this many checks without a gain. Empty: never."""
    optimiser: PlainAdam = PlainAdam()
