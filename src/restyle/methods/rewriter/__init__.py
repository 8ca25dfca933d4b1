"""The rewriter: a pretrained sequence-to-sequence model that learns from pairs, given or made."""

from restyle.methods.declaration import Registration, SharedJob
from restyle.methods.editor import INFILLER
from restyle.methods.editor.settings import EditorSettings
from restyle.methods.rewriter.settings import RewriterSettings

# The default model with its gradients, its optimiser and a checkpoint of them peaks at 8 GB.
WRITERS_MEMORY_MB = 5000


def _editing_settings(settings: RewriterSettings) -> dict[str, object]:
    editor = EditorSettings(
        vocabulary=settings.vocabulary, precision=settings.precision, restyle=settings.restyle
    )
    return {"editor": editor, "editing": settings.rewriter.editing}


def _paired_writer_settings(settings: RewriterSettings) -> dict[str, object]:
    return {"writer": settings.rewriter.writer, "precision": settings.precision}


def _writer_settings(settings: RewriterSettings) -> dict[str, object]:
    return (
        _editing_settings(settings) | _paired_writer_settings(settings) | {"lesson": settings.rewriter.lesson}
    )


EDITED_PAIRS = SharedJob(
    "edited_pairs",
    "restyle.methods.rewriter.edited_pairs:edited_pairs_job",
    depends_on=_editing_settings,
    reads=("subset", "source", "data", INFILLER),
    needed=lambda settings: not settings.rewriter.pairs,
)
WRITER = SharedJob(
    "writer",
    "restyle.methods.rewriter.training:writer_job",
    depends_on=_writer_settings,
    reads=(EDITED_PAIRS, "data"),
    more_memory_mb=WRITERS_MEMORY_MB,
    needed=lambda settings: not settings.rewriter.pairs,
)
PAIRED_WRITER = SharedJob(
    "paired_writer",
    "restyle.methods.rewriter.training:paired_writer_job",
    depends_on=_paired_writer_settings,
    reads=("subset", "data"),
    more_memory_mb=WRITERS_MEMORY_MB,
    needed=lambda settings: settings.rewriter.pairs,
)

REGISTRATION = Registration(
    label="Rewriter",
    summary="A pretrained model, tuned on pairs that are given or that our editor makes.",
    implementation="restyle.methods.rewriter.method:Rewriter",
    settings=RewriterSettings,
    uses_source=True,
    stages=(EDITED_PAIRS, WRITER, PAIRED_WRITER),
    source_styles=False,
    builds_on=("restyle",),
    takes_pairs=True,
    is_default=True,
    rehearsal="restyle.methods.rewriter.training:rehearse",
)
