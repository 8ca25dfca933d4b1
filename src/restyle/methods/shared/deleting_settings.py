"""Settings that the methods share which delete style words and write the sentence anew."""

from pydantic import Field, PositiveFloat, PositiveInt

from restyle.networks.settings import OptimiserSettings
from restyle.settings import Probability, Strict, applying


class Rewriter(Strict):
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
            f"up to {self.steps} steps (authors: about {theirs.steps})": self.steps != theirs.steps,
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


class Emotionaliser(Rewriter):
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
