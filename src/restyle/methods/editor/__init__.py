"""The editor, our own method, which is called `restyle`."""

from restyle.methods.declaration import Registration, SharedJob
from restyle.methods.editor.settings import EditorSettings


def _filler_settings(settings: EditorSettings) -> dict[str, object]:
    return {
        "vocabulary": settings.vocabulary,
        "filler": settings.restyle.filler,
        "source": settings.restyle.source,
        "precision": settings.precision,
    }


INFILLER = SharedJob(
    "filler",
    "restyle.methods.editor.training:infiller_job",
    depends_on=_filler_settings,
    reads=("subset", "source", "data"),
)

REGISTRATION = Registration(
    label="restyle",
    summary="Our editor. It finds the words that carry the style, and replaces only those.",
    implementation="restyle.methods.editor.method:Editor",
    settings=EditorSettings,
    uses_source=True,
    stages=(INFILLER,),
    source_styles=False,
    is_default=True,
)
