"""Settings of the judges, and of choosing a checkpoint on dev."""

from typing import Self

from pydantic import Field, NonNegativeInt, PositiveInt

from restyle.data.settings import VectorSettings, VocabularySettings
from restyle.networks.settings import CUDA_GRAPH, ClassifierSettings, LanguageModelSettings, PlainAdam
from restyle.settings import Probability, Strict


class SelectionSettings(Strict):
    threshold: float = Field(default=90, ge=0, le=100)
    """Dev S-acc that a checkpoint needs before its self-BLEU counts."""
    check_every: PositiveInt = 1000
    """Steps between checks on dev."""
    sentences: int | None = Field(default=None, ge=2)
    """Dev sentences in a check. Empty: all."""
    patience: PositiveInt | None = None
    """End training after this many checks without a better checkpoint. Empty: never."""


class JudgeSettings(ClassifierSettings):
    vocabulary: VocabularySettings = VocabularySettings(min_count=2)
    check_every: PositiveInt = 250
    """Steps between checks of dev accuracy. The best checkpoint is kept."""
    seed: NonNegativeInt = 0
    """Seed of the judge, which is the same for all runs."""
    cuda_graph: bool = CUDA_GRAPH
    """On a GPU, replay each training step as a CUDA graph. Unless it is set, it follows `training`."""


class ContentSettings(VectorSettings):
    seed: NonNegativeInt = 0
    """Seed of the judge."""


class LstmSettings(Strict):
    vocabulary: VocabularySettings = VocabularySettings(min_count=2)
    embedding_size: PositiveInt = 128
    """Width of its word vectors."""
    size: PositiveInt = 128
    """Width of the LSTM."""
    dropout: Probability = 0.2
    """Drop probability of its inputs and its last state."""
    steps: PositiveInt = 3000
    """Training steps."""
    batch_size: int = Field(default=128, ge=2, multiple_of=2)
    """Sentences in a step, half from each style."""
    optimiser: PlainAdam = PlainAdam()
    check_every: PositiveInt = 250
    """Steps between checks of dev accuracy. The best checkpoint is kept."""
    seed: NonNegativeInt = 0
    """Seed of the judge."""
    cuda_graph: bool = CUDA_GRAPH
    """On a GPU, replay each training step as a CUDA graph. Unless it is set, it follows `training`."""


class FluencySettings(LanguageModelSettings):
    size: PositiveInt = 256
    """Width of its word vectors and its two GRU layers."""
    dropout: Probability = 0.2
    vocabulary: VocabularySettings = VocabularySettings(min_count=2)
    seed: NonNegativeInt = 0
    """Seed of the judge."""


class Judges(Strict):
    style: JudgeSettings = JudgeSettings()
    domain: JudgeSettings = JudgeSettings()
    content: ContentSettings = ContentSettings()
    strength: LstmSettings = LstmSettings()
    fluency: FluencySettings = FluencySettings()

    def with_cuda_graph(self, wanted: bool) -> Self:
        """Give `cuda_graph` to each judge that has that setting and was given no value for it."""
        changed = {
            kind: judge.model_copy(update={"cuda_graph": wanted})
            for kind, judge in self
            if "cuda_graph" in type(judge).model_fields.keys() - judge.model_fields_set
        }
        return self.model_copy(update=changed)
