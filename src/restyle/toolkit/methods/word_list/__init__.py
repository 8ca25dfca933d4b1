"""The settings and registration of `word-list`, a baseline that deletes the words of the old style."""

from pydantic import Field, PositiveFloat

from restyle.methods.declaration import Registration
from restyle.methods.settings import MethodSettings
from restyle.settings import Strict


class WordListParts(Strict):
    ratios: tuple[PositiveFloat, ...] = Field(default=(30, 15, 8, 5, 3, 2), min_length=1)
    """A word is deleted if it is this many times as common in the old style. Each is tried on dev."""


class WordListSettings(MethodSettings):
    manual_section = ("word-list", "It deletes the words of the old style.")

    word_list: WordListParts = WordListParts()

    def uses_device(self) -> bool:
        return False


REGISTRATION = Registration(
    label="Word list",
    summary="It deletes the words that belong to the old style.",
    implementation="restyle.toolkit.methods.word_list.method:WordList",
    settings=WordListSettings,
    uses_source=False,
)
