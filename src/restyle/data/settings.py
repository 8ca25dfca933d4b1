"""Settings of a vocabulary."""

from pydantic import PositiveInt

from restyle.settings import Strict


class VocabularySettings(Strict):
    size: PositiveInt | None = None
    """Most words taken from each domain, commonest first. Empty: no limit."""
    min_count: PositiveInt = 1
    """A word that is rarer than this in a domain is not taken from it."""
