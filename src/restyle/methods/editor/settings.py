"""Settings of our own method. The defaults were chosen on Yelp's dev set, with 1% of its training data."""

from collections.abc import Mapping
from typing import Any

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from restyle.data.settings import VocabularySettings
from restyle.extras import PRETRAINED, Extra
from restyle.methods.editor.critic_settings import DEFAULTS, PretrainedSettings
from restyle.methods.settings import JobSettings, MethodSettings
from restyle.networks.settings import OptimiserSettings, Precision
from restyle.settings import Probability, Strict, merge


class InfillerSettings(Strict):
    words: PositiveInt = 4000
    """It reads and writes this many of the commonest words."""
    embedding_size: PositiveInt = 128
    """Width of its word vectors."""
    size: PositiveInt = 192
    """Width of each of its two GRUs."""
    dropout: Probability = 0.15
    """Drop probability of the word vectors and the GRUs' states."""
    sampled_softmax: PositiveInt | None = 250
    """Train on the batch's words, this many commonest, and as many at random. Empty: all."""
    steps: PositiveInt = 4000
    """Training steps."""
    batch_size: int = Field(default=64, ge=4)
    """Sentences in a step."""
    passes: PositiveInt = 15
    """Times that it reads the target. The source makes up the rest, and at least half, of each step."""
    optimiser: OptimiserSettings = OptimiserSettings(
        learning_rate=0.004, betas=(0.9, 0.98), clip=5, warm_up=0.03, cool_down=0.6
    )


class StyleClassifierSettings(Strict):
    members: PositiveInt = 2
    """Networks whose log odds are averaged."""
    embedding_size: PositiveInt = 64
    """Width of their word vectors."""
    filters: PositiveInt = 64
    """Filters of each, which read five words."""
    dropout: Probability = 0.3
    """Drop probability of the word vectors."""
    word_dropout: Probability = 0.1
    """Probability that a training word is replaced by the unknown word."""
    source_steps: NonNegativeInt = 1200
    """Steps on the source."""
    steps: PositiveInt = 400
    """Steps on the target, which follow."""
    batch_size: int = Field(default=64, ge=2, multiple_of=2)
    """Sentences in a step."""
    optimiser: OptimiserSettings = OptimiserSettings(learning_rate=0.0025, betas=(0.9, 0.99), cool_down=1)
    counts: float = Field(default=0.3, ge=0, le=1)
    """Share of its log odds that come from the target's word counts, by naive Bayes."""


class SearchSettings(Strict):
    edits: PositiveInt = 4
    """Most edits of a sentence."""
    span: PositiveInt = 4
    """Most words that an edit removes."""
    fill: PositiveInt = 3
    """Most words that it writes."""
    gaps: PositiveInt = 8
    """Spans of a sentence that are tried for each edit, besides the places between words."""
    width: PositiveInt = 24
    """Unfinished fills kept for a sentence."""
    margin: float = 3
    """The style classifier's log odds beyond which more style is worth little."""
    leftover: NonNegativeFloat = 0.3
    """Weight of the evidence for the old style that a sentence still has."""
    fluency: NonNegativeFloat = 1
    """Weight of all that the infiller says of an edit."""
    replaced: NonNegativeFloat = 0.3
    """Weight of the removed words' log probability, against that of the new ones."""
    cost: NonNegativeFloat = 3
    """Of each word removed."""
    writing: NonNegativeFloat = 0
    """Cost of each word written."""
    padding: NonNegativeFloat = 0
    """Further cost of a written word that is hardly commoner in the wanted style than in the other."""


class EditorParts(Strict):
    source: bool = True
    """Learn from the source too."""
    filler: InfillerSettings = InfillerSettings()
    guide: StyleClassifierSettings = StyleClassifierSettings()
    search: SearchSettings = SearchSettings()
    weights: tuple[PositiveFloat, ...] = Field(default=(0.7, 1, 1.4, 1.7, 2, 2.4, 3, 4, 6), min_length=1)
    """Weights of style to try on dev, in turn, until one is no better than the last."""
    strength: NonNegativeFloat = 1
    """Factor on the chosen weight when transferring. 0 changes nothing."""
    pretrained: PretrainedSettings | None = None
    """[Pretrained models](#pretrained) that rank the best edits again. `{}` takes their defaults."""

    @model_validator(mode="before")
    @classmethod
    def _defaults_when_pretrained(cls, values: Any) -> Any:
        wanted = isinstance(values, Mapping) and values.get("pretrained") is not None
        return merge(DEFAULTS, values) if wanted else values


class EditorSettings(MethodSettings):
    manual_section = ("restyle", "Our own method.")
    seconds_a_step = 0.06

    vocabulary: VocabularySettings = VocabularySettings(size=12000)
    copy_unknown: bool = True
    restyle: EditorParts = EditorParts()

    def learns_from(self, domain: str) -> bool:
        return domain == "target" or self.restyle.source

    def departures(self) -> list[str]:
        pretrained = self.restyle.pretrained
        return [*super().departures(), *(pretrained.departures() if pretrained else [])]

    def base_models(self) -> list[str]:
        parts = self.restyle.pretrained
        return (
            [each.start for each in (parts.classifier, parts.language_model) if each.weight] if parts else []
        )

    def dial_setting(self) -> float:
        return self.restyle.strength

    def extra(self) -> Extra | None:
        return PRETRAINED if self.restyle.pretrained else None


class InfillerJob(JobSettings):
    """All that a shared filler depends on, apart from its sentences."""

    vocabulary: VocabularySettings
    filler: InfillerSettings
    source: bool
    precision: Precision
