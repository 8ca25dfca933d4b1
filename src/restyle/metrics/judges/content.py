"""The word vectors that measure content."""

from pathlib import Path

from restyle.data.corpus import Dataset
from restyle.data.vectors.word2vec import train_vectors
from restyle.metrics.judges.settings import ContentSettings


def train_content_judge(data: Path, settings: ContentSettings, folder: Path) -> None:
    sentences = [text.lower() for _, text in Dataset(data).split("train")]
    train_vectors(sentences, settings, settings.seed, folder)
