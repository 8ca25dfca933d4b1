"""The settings and shared jobs that the methods of several folders use."""

import math
from typing import Any, Self

from pydantic import Field, PositiveFloat, PositiveInt

from restyle.methods.declaration import SharedJob
from restyle.methods.settings import JobSettings
from restyle.networks.settings import CUDA_GRAPH, ClassifierSettings, OptimiserSettings, Precision
from restyle.settings import Probability, Strict, applying

# With fewer steps, a classifier has not left its small first weights, however few its sentences are.
FEWEST_CLASSIFIER_STEPS = 100


class EncoderDecoderSettings(Strict):
    embedding_size: PositiveInt = 128
    """Width of the word vectors."""
    size: PositiveInt = 256
    """Width of each encoder and decoder."""
    steps: PositiveInt
    """Steps in which it learns to reconstruct. The default is the authors' epochs of Yelp."""
    batch_size: int = Field(default=64, ge=2, multiple_of=2)
    """Sentences in a step, half from each style."""
    dropout: Probability = 0
    """Drop probability of word vectors and of the decoder's output."""
    reverse_input: bool = False
    """The encoder reads from right to left."""
    sampled_softmax: PositiveInt | None = None
    """As in [Network](#network)."""
    adam: OptimiserSettings | None = None
    """An [optimiser](#optimiser) in place of the authors' Adadelta or Adagrad."""

    def network_widths(self) -> tuple[int, int]:
        return self.size, type(self).model_fields["size"].default

    def departures(self) -> list[str]:
        theirs = type(self)()  # type: ignore[call-arg]
        phrases = {
            f"encoder and decoder {self.size} wide (authors: {theirs.size})": self.size != theirs.size,
            f"up to {self.steps} steps (authors: about {theirs.steps} on Yelp)": self.steps != theirs.steps,
            "reversed input": self.reverse_input,
            "sampled softmax": self.sampled_softmax,
            "Adam in place of the authors' optimiser": self.adam,
        }
        return applying(phrases)


class DetectorSettings(Strict):
    embedding_size: PositiveInt = 128
    """Width of its own word vectors."""
    size: PositiveInt = 256
    """Width of its LSTM."""
    steps: PositiveInt = 7000
    """Training steps."""
    adam: OptimiserSettings | None = None
    """An [optimiser](#optimiser) in place of Adagrad."""

    def departures(self) -> list[str]:
        return ["a smaller network to find emotional words"] if self.size < DetectorSettings().size else []


class EmotionaliserSettings(EncoderDecoderSettings):
    tie_embeddings: bool = False
    """As in [Network](#network)."""
    confidence: Probability = 0.8
    """A training sentence is kept if the method's classifier is this sure of it."""
    removal: PositiveFloat = 1
    """A word is removed if it gets more than this many times its sentence's mean attention."""

    def departures(self) -> list[str]:
        phrases = {
            "tied embeddings": self.tie_embeddings,
            f"words removed above {self.removal:g} times the mean attention (authors: 1)": self.removal != 1,
        }
        return super().departures() + applying(phrases)


class FrozenClassifierSettings(ClassifierSettings):
    passes: PositiveFloat | None = None
    """Most passes over its sentences, though it takes at least 100 steps. Empty: no limit."""
    glorot: bool = False
    """Draw the first weights as the DAST authors' code does. An unseen word keeps its random vector."""

    def for_corpus(self, sentences: int) -> Self:
        """Cap the steps by `passes`. A classifier that knows its text by heart accepts any change."""
        if self.passes is None:
            return self
        steps = max(math.ceil(self.passes * sentences / self.batch_size), FEWEST_CLASSIFIER_STEPS)
        return self.model_copy(update={"steps": min(self.steps, steps)})


class ClassifierJob(JobSettings):
    """All that a shared style classifier depends on, apart from its sentences."""

    classifier: FrozenClassifierSettings
    precision: Precision
    cuda_graph: bool = CUDA_GRAPH


def _classifier_settings(settings: Any) -> dict[str, object]:
    """Convert to one class for all methods, as a job's folder is named after what differs from defaults."""
    return {
        "classifier": FrozenClassifierSettings(**dict(settings.classifier)),
        "precision": settings.precision,
        "cuda_graph": getattr(settings, "cuda_graph", CUDA_GRAPH),
    }


TARGET_CLASSIFIER = SharedJob(
    "target_classifier",
    "restyle.methods.shared.style_classifier:classifier_job",
    depends_on=_classifier_settings,
    reads=("subset", "data"),
    needed=lambda settings: settings.shares_classifier("target"),
)

SOURCE_CLASSIFIER = SharedJob(
    "source_classifier",
    "restyle.methods.shared.style_classifier:classifier_job",
    depends_on=_classifier_settings,
    reads=("source", "data"),
    needed=lambda settings: settings.shares_classifier("source"),
)
