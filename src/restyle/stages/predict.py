"""The slow part of `success` in the workflow: reading test sentences, outputs and rated outputs."""

from pathlib import Path

import torch

from restyle.data.corpus import Dataset
from restyle.data.registry import Ratings
from restyle.metrics.success.features import features, read_sources
from restyle.metrics.success.heads import fingerprint
from restyle.metrics.success.predictor import Predictor
from restyle.metrics.success.reader import Reader
from restyle.metrics.success.stored import checksum, store
from restyle.stages.outputs import read_outputs, requests
from restyle.stages.rated import rated_texts


def open_reader(folder: Path | None, threads: int | None) -> Reader:
    """One that knows the sentences in `folder` already."""
    if threads:
        torch.set_num_threads(threads)
    return Reader.load(folder) if folder else Reader()


def read_test_set(reader: Reader, dataset: Dataset, folder: Path) -> None:
    read_sources(reader, requests(dataset)[0])
    reader.save(folder)


def predict_run(reader: Reader, run: Path, dataset: Dataset, folder: Path) -> None:
    texts = (read_outputs(run, dataset), *requests(dataset))
    predictor = Predictor(dataset.styles, reader)
    store(folder, predictor.predict(*texts), predictor.fingerprint, checksum(*texts))


def read_rated_outputs(reader: Reader, ratings: Ratings, dataset: Dataset, folder: Path) -> None:
    """Features are kept in place of predictions, so that heads can be fitted to them."""
    _, texts = rated_texts(ratings, dataset)
    store(folder, features(reader, *texts, entailment=True), fingerprint(with_heads=False), checksum(*texts))
