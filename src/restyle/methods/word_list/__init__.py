"""The simplest baseline: delete the words that belong to the old style."""

from restyle.methods.declaration import Registration
from restyle.methods.word_list.settings import WordListSettings

REGISTRATION = Registration(
    label="Word list",
    summary="It deletes the words that belong to the old style.",
    implementation="restyle.methods.word_list.method:WordList",
    settings=WordListSettings,
    uses_source=False,
)
