"""The settings and registration of the rewriter, a pretrained sequence-to-sequence model."""

from typing import Self

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from restyle.installed import PRETRAINED, Extra
from restyle.methods.declaration import Registration, SharedJob
from restyle.methods.settings import JobSettings, count_steps, started_from
from restyle.networks.settings import OptimiserSettings, Precision
from restyle.settings import Fraction, Probability, Strict, merge
from restyle.storage.contents import UserFolderOrName
from restyle.toolkit.methods.editor import INFILLER, SECONDS_A_STEP, EditorSettings, EncoderSettings

# These were measured with the default models on one core.
SECONDS_A_WRITERS_STEP, SECONDS_A_CLASSIFIERS_STEP, SECONDS_A_REWRITE = 2, 0.3, 0.12

# The default model with its gradients, its optimiser and a checkpoint of them peaks at 8 GB.
WRITERS_MEMORY_MB = 5000


# The defaults for a target with pairs. Its edit table needs no classifier, and its writer knows what to keep.
WITH_PAIRS = {
    "writer": {"steps": 1200},
    "classifier": {"steps": 300, "weight": 0},
    "ranking": {"cost": 0, "writing": 0, "min_fluency": None},
}


class WriterSettings(Strict):
    start: UserFolderOrName = Field(
        default="facebook/bart-base@aadd2ab0ae0c8268c7c9693540e9904811f36177", min_length=1
    )
    """`NAME@COMMIT` of a sequence-to-sequence model on Hugging Face, or a folder that holds one."""
    passes: PositiveFloat = 4
    """Epochs of fine-tuning on the pairs."""
    steps: PositiveInt = 560
    """The most training steps, however many the epochs would take. With pairs, the default is 1200."""
    batch_size: int = Field(default=16, ge=2, multiple_of=2)
    """Pairs in a step."""
    optimiser: OptimiserSettings = OptimiserSettings(
        learning_rate=0.00008, betas=(0.9, 0.99), clip=1, warm_up=0.06, cool_down=0.9
    )


class EditingSettings(Strict):
    sentences: PositiveInt = 10000
    """The most sentences of the target that the editor rewrites to make pairs."""
    weight: PositiveFloat = 3
    """The weight of style in the editor's search."""
    least_odds: float = 1
    """A pair is kept if the style classifier gives the editor's rewrite these log odds of the other style."""


class TrainingPairSettings(Strict):
    kept: Fraction = 0.6
    """The share of the editor's pairs to train on: those with the smallest and clearest changes."""
    marks: PositiveFloat | None = 1
    """The evidence for the old style at which a word of the input is marked. Empty: none is marked."""
    hidden: Probability = 0.3
    """Share of the training inputs that are the real sentence without the words of its style."""
    emphasis: PositiveFloat = 2
    """The loss weight of the tokens at which the output differs from the input."""


class RankingSettings(Strict):
    margin: float = 3
    """The log odds of the wanted style beyond which more style is worth little."""
    cost: NonNegativeFloat = 2
    """Cost of each word of the input that a rewrite loses."""
    writing: NonNegativeFloat = 1
    """Cost of each word that a rewrite adds."""
    min_gain: NonNegativeFloat = 0.5
    """No further search is tried once a sentence's best rewrite has less than this to gain in style."""
    min_fluency: float | None = -1.5
    """A greedy rewrite with a lower log probability also gets a beam. Empty: none does."""
    tries: int = Field(default=4, ge=1, le=4)
    """How many searches to try: greedy, a beam, a beam with the marked words hidden, and with more hidden."""


class RewriterParts(Strict):
    pairs: bool = False
    """Whether to learn from the target's own pairs. It is set for every parallel target."""
    writer: WriterSettings = WriterSettings()
    noise: NonNegativeFloat = 1.0
    """With pairs, each epoch but the first adds faults to the inputs, at so many times the pairs' rates."""
    editing: EditingSettings = EditingSettings()
    lesson: TrainingPairSettings = TrainingPairSettings()
    classifier: EncoderSettings = EncoderSettings(steps=300)
    ranking: RankingSettings = RankingSettings()
    weights: tuple[PositiveFloat, ...] = Field(
        default=(1, 1.4, 1.8, 2.1, 2.4, 2.7, 3, 3.5, 4, 6, 9), min_length=1
    )
    """Weights of style to try on dev, in turn, until one is no better than the last."""
    strength: NonNegativeFloat = 1
    """Factor on the chosen weight when transferring. 0 changes nothing."""


class RewriterSettings(EditorSettings):
    manual_section = (
        "rewriter",
        "It also takes `restyle`, for the editor that makes its pairs and its style classifier. With pairs, "
        "`classifier.weight`, `ranking.cost` and `ranking.writing` default to 0, and `min_fluency` to empty.",
    )

    beam_width: PositiveInt = 4
    """The beam width for a sentence whose greedy rewrite lacks the wanted style."""
    rewriter: RewriterParts = RewriterParts()

    def for_data(self, has_source: bool, has_pairs: bool) -> Self:
        if not has_pairs:
            return self
        parts = merge(WITH_PAIRS, self.rewriter.model_dump(exclude_unset=True)) | {"pairs": True}
        return self.model_copy(update={"rewriter": RewriterParts.model_validate(parts)})

    def base_models(self) -> list[str]:
        parts = self.rewriter
        return [parts.writer.start, *([parts.classifier.start] if parts.classifier.weight else [])]

    def departures(self) -> list[str]:
        return [started_from(start) for start in self.base_models()]

    def dial_setting(self) -> float:
        return self.rewriter.strength

    def rough_seconds(self, sentences: int) -> float:
        parts, writer = self.rewriter, self.rewriter.writer
        seconds = SECONDS_A_WRITERS_STEP * min(writer.steps, writer.passes * sentences / writer.batch_size)
        if parts.classifier.weight:
            seconds += SECONDS_A_CLASSIFIERS_STEP * parts.classifier.steps
        # Dev and test have a tenth of the sentences each.
        seconds += SECONDS_A_REWRITE * 2 * min(sentences // 10, 1000)
        if not parts.pairs:
            seconds += SECONDS_A_STEP * count_steps(self.restyle.model_dump())
        return seconds

    def extra(self) -> Extra:
        return PRETRAINED


class EditingJob(JobSettings):
    """The settings on which the editor's pairs depend."""

    editor: EditorSettings
    editing: EditingSettings


class FineTuningJob(JobSettings):
    """The settings on which every writer depends."""

    writer: WriterSettings
    precision: Precision


class PairedWriterJob(FineTuningJob):
    """The settings on which a writer depends that learns from given pairs."""

    noise: NonNegativeFloat


class WriterJob(FineTuningJob, EditingJob):
    """The settings on which a writer depends that learns from the editor's pairs."""

    lesson: TrainingPairSettings


def _editing_settings(settings: RewriterSettings) -> dict[str, object]:
    editor = EditorSettings(
        vocabulary=settings.vocabulary, precision=settings.precision, restyle=settings.restyle
    )
    return {"editor": editor, "editing": settings.rewriter.editing}


def _fine_tuning_settings(settings: RewriterSettings) -> dict[str, object]:
    return {"writer": settings.rewriter.writer, "precision": settings.precision}


def _paired_writer_settings(settings: RewriterSettings) -> dict[str, object]:
    return _fine_tuning_settings(settings) | {"noise": settings.rewriter.noise}


def _writer_settings(settings: RewriterSettings) -> dict[str, object]:
    return (
        _editing_settings(settings) | _fine_tuning_settings(settings) | {"lesson": settings.rewriter.lesson}
    )


EDITED_PAIRS = SharedJob(
    "edited_pairs",
    "restyle.toolkit.methods.rewriter.training:edited_pairs_job",
    depends_on=_editing_settings,
    reads=("subset", "source", "data", INFILLER),
    needed=lambda settings: not settings.rewriter.pairs,
)

WRITER = SharedJob(
    "writer",
    "restyle.toolkit.methods.rewriter.training:writer_job",
    depends_on=_writer_settings,
    reads=(EDITED_PAIRS, "data"),
    more_memory_mb=WRITERS_MEMORY_MB,
    needed=lambda settings: not settings.rewriter.pairs,
)

PAIRED_WRITER = SharedJob(
    "paired_writer",
    "restyle.toolkit.methods.rewriter.training:paired_writer_job",
    depends_on=_paired_writer_settings,
    reads=("subset", "data"),
    more_memory_mb=WRITERS_MEMORY_MB,
    needed=lambda settings: settings.rewriter.pairs,
)

REGISTRATION = Registration(
    label="Rewriter",
    summary="A pretrained model, tuned on pairs that are given or that our editor makes.",
    implementation="restyle.toolkit.methods.rewriter.method:Rewriter",
    settings=RewriterSettings,
    uses_source=True,
    stages=(EDITED_PAIRS, WRITER, PAIRED_WRITER),
    source_styles=False,
    builds_on=("restyle",),
    takes_pairs=True,
    is_default=True,
    rehearsal="restyle.toolkit.methods.rewriter.training:check_base_model",
)
