"""RLS (Gong et al. 2019). Runs that differ only in reinforcement learning share all that precedes it."""

from restyle.methods.declaration import Registration, SharedJob
from restyle.methods.rls.settings import RlsSettings
from restyle.methods.settings import MethodSettings


def _only(settings: RlsSettings, general: set[str], parts: set[str]) -> RlsSettings:
    """The same settings, with defaults for all but the `general` keys and these `parts` of `rls`."""
    values = settings.model_dump(include=general) | {"rls": settings.rls.model_dump(include=parts)}
    return RlsSettings.model_validate(values)


def _vector_settings(settings: RlsSettings) -> dict[str, object]:
    return {"settings": _only(settings, set(), {"vectors"})}


def _evaluator_settings(settings: RlsSettings) -> dict[str, object]:
    parts = {"vectors", "discriminator", "language_model"}
    return {"settings": _only(settings, {"vocabulary", "precision"}, parts)}


def _generator_settings(settings: RlsSettings) -> dict[str, object]:
    """Pre-training chooses its checkpoints by a rule of its own."""
    own = _only(settings, set(MethodSettings.model_fields), {"vectors", "generator"})
    rule = settings.rls.generator.model_dump(include={"threshold", "check_every"})
    return {"settings": own.model_copy(update={"selection": own.selection.model_copy(update=rule)})}


VECTORS = SharedJob(
    "vectors",
    "restyle.methods.rls.word_vectors:vectors_job",
    depends_on=_vector_settings,
    uses_device=False,
)
EVALUATOR = SharedJob(
    "evaluator",
    "restyle.methods.rls.pretraining:evaluator_job",
    depends_on=_evaluator_settings,
    reads=("subset", VECTORS, "data"),
    opener="restyle.methods.rls.evaluator:Evaluator.load",
)
GENERATOR = SharedJob(
    "generator",
    "restyle.methods.rls.pretraining:generator_job",
    depends_on=_generator_settings,
    reads=("subset", VECTORS, "data", "judge"),
)

REGISTRATION = Registration(
    label="RLS",
    summary="A generator that learns from rewards for style, meaning and fluency (Gong et al. 2019).",
    implementation="restyle.methods.rls.method:Rls",
    settings=RlsSettings,
    uses_source=False,
    stages=(VECTORS, EVALUATOR, GENERATOR),
)
