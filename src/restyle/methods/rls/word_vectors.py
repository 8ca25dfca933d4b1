"""The word vectors with which RLS measures distances and starts its embeddings."""

from pathlib import Path

from restyle.data.corpus import texts
from restyle.data.vectors.word2vec import train_vectors
from restyle.methods.rls.settings import StageJob
from restyle.methods.work import Work


def vectors_job(work: Work, subset: Path) -> None:
    job = StageJob.parse(work.settings, "settings of the word vectors")
    train_vectors(texts(work.sentences(subset)), job.settings.rls.vectors, job.seed, work.folder)
