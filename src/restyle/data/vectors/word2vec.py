import logging
import time
from collections.abc import Sequence
from pathlib import Path

from gensim.models import Word2Vec

from restyle.data.settings import VectorSettings
from restyle.data.vectors.pretrained import read_pretrained
from restyle.data.vectors.table import Vectors

log = logging.getLogger(__name__)


def train_vectors(sentences: Sequence[str], settings: VectorSettings, seed: int, folder: Path) -> None:
    """CBOW vectors for every word of the sentences."""
    began, text = time.monotonic(), [sentence.split() for sentence in sentences]
    # With more workers, the seed would not decide the result.
    model = Word2Vec(vector_size=settings.size, window=settings.window, min_count=1, seed=seed, workers=1)
    model.build_vocab(text)
    start, known = settings.start, model.wv.key_to_index
    given = read_pretrained(start.expanduser(), settings.size, known) if start else {}
    for word, vector in given.items():
        model.wv.vectors[model.wv.key_to_index[word]] = vector
    log.info("Training vectors for %d words, of which %d start from a file.", len(model.wv), len(given))
    model.train(text, total_examples=len(text), epochs=settings.epochs)
    record = {
        "settings": settings.model_dump(mode="json"),
        "train_sentences": len(text),
        "started_words": len(given),
        "seconds": time.monotonic() - began,
    }
    Vectors(model.wv.index_to_key, model.wv.vectors).save(folder, record)
