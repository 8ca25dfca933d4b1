"""Settings of word vectors, which serve both methods and judges."""

from pydantic import PositiveInt

from restyle.settings import Strict
from restyle.storage.contents import UserFile


class VectorSettings(Strict):
    size: PositiveInt = 50
    """Width of the CBOW word vectors."""
    window: PositiveInt = 6
    """Words of context on each side."""
    epochs: PositiveInt = 20
    """Passes over the training text."""
    start: UserFile | None = None
    """A word2vec or GloVe file to start from; binary if its name has `.bin`. Empty: the text alone."""
