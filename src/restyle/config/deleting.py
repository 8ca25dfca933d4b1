"""Settings of the baselines that take style words out and write others. The defaults are their authors'."""

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from restyle.config.base import Probability, Strict, applying
from restyle.config.settings import ClassifierSettings, MethodSettings, OptimiserSettings
from restyle.config.words import LanguageModelSettings, PlainAdam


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

    def widths(self) -> tuple[int, int]:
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


class Ranker(LanguageModelSettings):
    size: PositiveInt = 512


class DeleteRetrieveParts(Rewriter):
    size: PositiveInt = 512
    steps: PositiveInt = 100000
    batch_size: int = Field(default=256, ge=2, multiple_of=2)
    salience: float = Field(default=15, gt=1)
    """How many times commoner in one style a marker is, with 1 added to both counts."""
    markers: PositiveInt = 7000
    """Most markers of each style."""
    min_content: NonNegativeInt = 5
    """A training sentence needs this many words besides its markers."""
    noise: Probability = 2 / 3
    """Share of training sentences whose markers are swapped for ones that differ by a word."""
    retrieved: PositiveInt = 10
    """Sentences of the wanted style whose markers are tried."""
    pool: PositiveInt | None = None
    """Most sentences of each style to retrieve from. Empty: all."""
    language_model: Ranker = Ranker()


class DeleteRetrieveSettings(MethodSettings):
    beam_width: PositiveInt = 10
    delete_retrieve: DeleteRetrieveParts = DeleteRetrieveParts()

    def network_widths(self) -> tuple[int, int]:
        return self.delete_retrieve.widths()

    def departures(self) -> list[str]:
        ours = self.delete_retrieve
        phrases = {
            f"beam width {self.beam_width} (authors: 10)": self.beam_width != 10,
            f"{ours.retrieved} sentences retrieved (authors: 10)": ours.retrieved != 10,
            f"markers above a salience of {ours.salience:g} (authors: 15, and 5.5 on Amazon)": ours.salience
            not in (15, 5.5),
            f"training sentences with {ours.min_content} or more content words (authors: 5)": ours.min_content
            != 5,
            f"noise in {ours.noise:.0%} of sentences (authors: 67%)": ours.noise != 2 / 3,
            "a smaller language model": ours.language_model.size < Ranker().size,
            f"retrieval from at most {ours.pool} sentences a style": ours.pool,
        }
        return ours.departures() + applying(phrases) + super().departures()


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
        return ["a smaller network to find emotional words"] * (self.size < DetectorSettings().size)


class AttentionSettings(DetectorSettings):
    steps: PositiveInt = 70000


class GateSettings(DetectorSettings):
    steps: PositiveInt = 104000
    adam: PlainAdam | None = PlainAdam()


class SieveSettings(ClassifierSettings):
    embedding_size: PositiveInt = 300
    widths: tuple[PositiveInt, ...] = Field(default=(3, 4, 5), min_length=1)
    filters: PositiveInt = 100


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


class CycleSettings(Strict):
    steps: NonNegativeInt = 208000
    """Steps of the cycle. The default is 30 epochs of Yelp."""
    baseline: bool = False
    """Take the batch's mean reward from each sentence's."""
    adam: OptimiserSettings | None = None
    """An [optimiser](#optimiser) for the emotionaliser, in place of Adagrad."""
    neutraliser_adam: OptimiserSettings | None = None
    """The same for the neutraliser."""


class CycleRlParts(Emotionaliser):
    steps: PositiveInt = 28000
    classifier: AttentionSettings = AttentionSettings()
    neutraliser: DetectorSettings = DetectorSettings()
    cycle: CycleSettings = CycleSettings()


class CycleRlSettings(MethodSettings):
    cyclerl: CycleRlParts = CycleRlParts()

    def network_widths(self) -> tuple[int, int]:
        return self.cyclerl.widths()

    def departures(self) -> list[str]:
        cycle, theirs = self.cyclerl.cycle, CycleSettings().steps
        phrases = {
            f"up to {cycle.steps} steps of the cycle (authors: about {theirs})": cycle.steps != theirs,
            "a baseline for the reward": cycle.baseline,
        }
        return (
            self.cyclerl.departures()
            + self.cyclerl.classifier.departures()
            + applying(phrases)
            + super().departures()
        )


class SmaeParts(Emotionaliser):
    steps: PositiveInt = 104000
    slots: PositiveInt = 60
    """Columns of each style's memory."""
    write: NonNegativeFloat = 1
    """Weight of what a training batch writes into the memory before it reads."""
    detector: GateSettings = GateSettings()


class SmaeSettings(MethodSettings):
    classifier: SieveSettings = SieveSettings()
    smae: SmaeParts = SmaeParts()

    def network_widths(self) -> tuple[int, int]:
        return self.smae.widths()

    def departures(self) -> list[str]:
        write = [f"writes to the memory weighted {self.smae.write:g} (authors: 1)"] * (self.smae.write != 1)
        return self.smae.departures() + self.smae.detector.departures() + write + super().departures()
