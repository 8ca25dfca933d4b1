"""The settings, shared jobs and registration of RLS (Gong et al. 2019).

The defaults are the paper's, and where it is silent its code's. Runs that differ only in reinforcement
learning share their pre-training.
"""

import re

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, field_validator

from restyle.data.settings import VectorSettings
from restyle.methods.declaration import Registration, SharedJob
from restyle.methods.settings import JobSettings, MethodSettings
from restyle.metrics.settings import SelectionSettings
from restyle.networks.settings import LanguageModelSettings, PlainAdam
from restyle.settings import Probability, Strict, applying

PAPER_REWARDS = {"style": 1.0, "semantic": 0.5, "fluency": 0.5}
CODE_REWARDS = {"style": 1.0, "semantic": 0.4, "fluency": 0.1}

BUILT_IN_REWARDS = (*PAPER_REWARDS, "variety")


class SlowAdam(PlainAdam):
    learning_rate: PositiveFloat = 1e-4


class SlowestAdam(PlainAdam):
    learning_rate: PositiveFloat = 1e-6


class GeneratorSettings(Strict):
    size: PositiveInt = 50
    """Width of the encoder and of the decoder."""
    linear: bool = False
    """As in the authors' code, project word vectors to that width, and leave the tanh out of Eq. 4."""
    min_count: PositiveInt = 2
    """The decoder writes only words that its style's training text has this often."""
    steps: PositiveInt = 14000
    """Steps of pre-training for each style, in which it reconstructs that style's sentences."""
    batch_size: PositiveInt = 32
    """Sentences in a step."""
    optimiser: SlowAdam = SlowAdam()
    threshold: float = Field(default=70, ge=0, le=100)
    """The discriminator's mean score on dev, in percent, that a checkpoint needs before its semantic score
    counts. Longer training only copies better."""
    check_every: PositiveInt = 500
    """Steps between checks on dev."""
    patience: PositiveInt | None = None
    """End after this many checks without a better checkpoint. Empty: never."""


class DiscriminatorSettings(Strict):
    size: PositiveInt = 50
    """Width of the GRU in each direction."""
    attention_size: PositiveInt = 20
    """Width of the layer that weighs its states."""
    dropout: Probability = 0.1
    """Drop probability of their weighted sum. It is off while scoring."""
    squared_error: bool = False
    """As in the authors' code, minimise the squared error of its probability, and not the cross-entropy."""
    steps: PositiveInt = 14000
    """Steps of pre-training."""
    batch_size: int = Field(default=32, ge=2, multiple_of=2)
    """Sentences in a step, half from each style."""
    optimiser: SlowAdam = SlowAdam()


class ReinforceSettings(Strict):
    steps: NonNegativeInt = 14000
    """Steps for each direction. With 0, the run is the pre-trained generator."""
    batch_size: PositiveInt = 16
    """Inputs in a step."""
    optimiser: SlowestAdam = SlowestAdam()
    rollouts: PositiveInt = 2
    """Sampled completions of each prefix: N in Eq. 9."""
    discount: float = Field(default=0.95, ge=0, le=1)
    """Gamma in Eq. 7."""
    centre_first_word: bool = False
    """Subtract the empty prefix's score from the first word's reward, which Eq. 10 leaves absolute."""
    rehearsal: NonNegativeFloat = 0
    """Weight of the pre-training loss, a mean over words, which each step adds to that of Eq. 11."""


class AdversarialSettings(Strict):
    every: PositiveInt | None = 1
    """Steps of REINFORCE for each update of the discriminator by Eq. 12 (authors' code: 300). Empty: none."""
    optimiser: SlowestAdam = SlowestAdam()


class RlsParts(Strict):
    vectors: VectorSettings = VectorSettings()
    generator: GeneratorSettings = GeneratorSettings()
    discriminator: DiscriminatorSettings = DiscriminatorSettings()
    language_model: LanguageModelSettings = LanguageModelSettings()
    rewards: dict[str, NonNegativeFloat] = Field(default=PAPER_REWARDS)
    """Weights, laid over the paper's. A key may also be `variety` or `module:function`. 0 turns one off."""
    reinforce: ReinforceSettings = ReinforceSettings()
    adversarial: AdversarialSettings = AdversarialSettings()

    @field_validator("rewards")
    @classmethod
    def _over_the_papers(cls, rewards: dict[str, float]) -> dict[str, float]:
        for name in rewards:
            if name not in BUILT_IN_REWARDS and not re.fullmatch(r"\w+(\.\w+)*:\w+", name):
                raise ValueError(f"'{name}' is neither {', '.join(BUILT_IN_REWARDS)} nor `module:function`")
        if not any((rewards := PAPER_REWARDS | rewards).values()):
            raise ValueError("every weight is 0; to leave out REINFORCE, set `reinforce.steps` to 0")
        return rewards


class RlsSettings(MethodSettings):
    beam_width: PositiveInt = 8
    rls: RlsParts = RlsParts()

    def network_widths(self) -> tuple[int, int]:
        return self.rls.generator.size, RlsParts().generator.size

    def departures(self) -> list[str]:
        ours, paper = self.rls, RlsParts()
        steps = (ours.generator.steps, ours.reinforce.steps)
        rewards = ", ".join(f"{name} {weight:g}" for name, weight in ours.rewards.items())
        phrases = {
            "word vectors from the run's own text (paper: started from Wikipedia)": not ours.vectors.start,
            f"generator {ours.generator.size} wide (authors: 50)": ours.generator.size != 50,
            f"beam width {self.beam_width} (paper: 8; authors' code: 1)": self.beam_width not in (1, 8),
            "up to {} + {} steps a direction (authors: about 14000 + 14000 on Yelp)".format(*steps): (
                steps != (paper.generator.steps, paper.reinforce.steps)
            ),
        }
        if ours.reinforce.steps:
            weights = f"reward weights {rewards} (paper: 1, 0.5, 0.5; authors' code: 1, 0.4, 0.1)"
            phrases[weights] = ours.rewards not in (PAPER_REWARDS, CODE_REWARDS)
            rate, theirs = (each.reinforce.optimiser.learning_rate for each in (ours, paper))
            phrases[f"REINFORCE at {rate / theirs:,.4g} times the authors' learning rate"] = rate != theirs
            phrases["a baseline for the first word's reward"] = ours.reinforce.centre_first_word
            phrases["reconstruction goes on during REINFORCE"] = ours.reinforce.rehearsal > 0
        return applying(phrases) + super().departures()

    def own_steps(self) -> int:
        return self.rls.reinforce.steps

    def benchmark_steps(self) -> dict[str, float]:
        # Each of two directions rolls every prefix out and scores it, for which we guess six style steps.
        return {"style": 2 * 6 * self.own_steps()}

    def own_modules(self) -> list[str]:
        return [name.partition(":")[0] for name in self.rls.rewards if name not in BUILT_IN_REWARDS]


class StageJob(JobSettings):
    """One of the stages that RLS runs share. Settings that it does not depend on have their defaults."""

    settings: RlsSettings


def _only(settings: RlsSettings, general: set[str], parts: set[str]) -> RlsSettings:
    """Keep the `general` settings and these `parts` of `rls`, and reset all others to their defaults."""
    values = settings.model_dump(include=general) | {"rls": settings.rls.model_dump(include=parts)}
    return RlsSettings.model_validate(values)


def _vector_settings(settings: RlsSettings) -> dict[str, object]:
    return {"settings": _only(settings, set(), {"vectors"})}


def _evaluator_settings(settings: RlsSettings) -> dict[str, object]:
    parts = {"vectors", "discriminator", "language_model"}
    return {"settings": _only(settings, {"vocabulary", "precision"}, parts)}


def _generator_settings(settings: RlsSettings) -> dict[str, object]:
    """Return the settings of pre-training, which chooses its checkpoints by a rule of its own."""
    parts = {"vectors", "discriminator", "language_model", "generator"}
    own = _only(settings, set(MethodSettings.model_fields), parts)
    selection = SelectionSettings(sentences=own.selection.sentences)
    return {"settings": own.model_copy(update={"selection": selection})}


def _released_generator_settings(settings: RlsSettings) -> dict[str, object]:
    """Return the settings of pre-training in the releases whose style judge chose its checkpoints."""
    own = _only(settings, set(MethodSettings.model_fields), {"vectors", "generator"})
    rule = settings.rls.generator.model_dump(include={"threshold", "check_every"})
    return {"settings": own.model_copy(update={"selection": own.selection.model_copy(update=rule)})}


VECTORS = SharedJob(
    "vectors",
    "restyle.methods.rls.pretraining:vectors_job",
    depends_on=_vector_settings,
    uses_device=False,
)

EVALUATOR = SharedJob(
    "evaluator",
    "restyle.methods.rls.pretraining:evaluator_job",
    depends_on=_evaluator_settings,
    reads=("subset", VECTORS, "data"),
    opener="restyle.methods.rls.rewards:Evaluator.load",
)

GENERATOR = SharedJob(
    "generator",
    "restyle.methods.rls.pretraining:generator_job",
    depends_on=_generator_settings,
    reads=("subset", VECTORS, "data", EVALUATOR),
    depended_on=_released_generator_settings,
)

REGISTRATION = Registration(
    label="RLS",
    summary="A generator that learns from rewards for style, meaning and fluency (Gong et al. 2019).",
    implementation="restyle.methods.rls.method:Rls",
    settings=RlsSettings,
    uses_source=False,
    stages=(VECTORS, EVALUATOR, GENERATOR),
)
