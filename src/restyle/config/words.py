"""Settings of word vectors and language models, which serve both RLS and the judges."""

from pydantic import PositiveFloat, PositiveInt

from restyle.config.base import Probability, Strict
from restyle.config.contents import UserFile
from restyle.config.settings import OptimiserSettings


class PlainAdam(OptimiserSettings):
    learning_rate: PositiveFloat = 1e-3
    betas: tuple[Probability, Probability] = (0.9, 0.999)
    clip: PositiveFloat = 5


class VectorSettings(Strict):
    size: PositiveInt = 50
    """Width of the CBOW word vectors."""
    window: PositiveInt = 6
    """Words of context on each side."""
    epochs: PositiveInt = 20
    """Passes over the training text."""
    start: UserFile | None = None
    """A word2vec or GloVe file to start from; binary if its name has `.bin`. Empty: the text alone."""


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
