"""Pairs without parallel text: the editor's rewrite of a real sentence, and that sentence.

The rewrite is the input. So the editor's broken English is only ever read, and all that is written is real.
"""

import logging
import time
from pathlib import Path

import torch

from restyle.data.batches import encode, encode_source
from restyle.data.corpus import Dataset, Sentence, opposite, texts
from restyle.data.subsets import stratified_order
from restyle.data.vocabulary import Vocabulary
from restyle.errors import RestyleError
from restyle.methods.editor.method import Editor
from restyle.methods.editor.style_classifier import StyleClassifier
from restyle.methods.editor.training import labelled
from restyle.methods.rewriter.settings import EditingJob
from restyle.methods.shared.networks import checkpoint_of
from restyle.methods.work import Work, read_shared, shared_result
from restyle.storage.files import read_rows, write_rows
from restyle.training.loop import train
from restyle.training.weights import load_weights, save_weights

log = logging.getLogger(__name__)

COLUMNS = ("to", "edited", "real")


def edited_pairs_job(work: Work, subset: Path, source: Path, data: Path, filler: Path) -> None:
    job, styles = EditingJob.parse(work.settings, "settings of the editor's pairs"), Dataset(data).styles
    hardware, filled = work.hardware(job.editor.precision), read_shared("filler", filler)
    own, vocabulary = work.sentences(subset), Vocabulary(filled["words"])
    other = labelled(work.sentences(source), styles) if job.editor.restyle.source else []
    torch.manual_seed(job.seed)
    editor = Editor(job.editor, vocabulary, styles).to(hardware.device)
    phases = editor.learning(
        encode(own, vocabulary, styles), encode_source(other, vocabulary, styles), filler, job.seed
    )
    checkpoint = checkpoint_of(work, hardware)
    state = train(editor, phases, hardware, job.seed, checkpoint)

    began, real = time.monotonic(), stratified_order(own, job.seed)[: job.editing.sentences]
    editor.weight.fill_(job.editing.weight)
    editor.strength = 1
    others = [opposite(sentence.style, styles) for sentence in real]
    edited = editor.transfer(texts(real), others)
    rows = [
        (sentence.style, text, sentence.text)
        for sentence, text, odds in zip(real, edited, editor.odds(edited, others), strict=True)
        if text != sentence.text and odds >= job.editing.least_odds
    ]
    log.info("The editor changed the style of %d of %d sentences.", len(rows), len(real))
    if lacking := set(styles) - {to for to, _, _ in rows}:
        raise RestyleError(
            f"The editor could change the style of no {min(lacking)} sentence, so the rewriter has nothing "
            "to learn from. Give it more sentences, or pairs."
        )
    record = {
        "settings": job.model_dump(mode="json"),
        "seconds": filled["seconds"] + state.seconds + time.monotonic() - began,
        "target_sentences_read": filled["target_sentences_read"] + state.target_sentences_read + len(real),
        "words": vocabulary.words,
    }
    with shared_result(work, record) as partial:
        save_weights(editor.guide, partial)
        write_rows(partial / "pairs.tsv", COLUMNS, rows)
    checkpoint.discard()


def read_pairs(folder: Path, styles: tuple[str, str]) -> list[tuple[Sentence, Sentence]]:
    rows = read_rows(folder / "pairs.tsv", COLUMNS)
    return [(Sentence(opposite(to, styles), edited), Sentence(to, real)) for to, edited, real in rows]


def read_style_classifier(folder: Path, job: EditingJob) -> tuple[StyleClassifier, Vocabulary]:
    vocabulary = Vocabulary(read_shared("edited_pairs", folder)["words"])
    guide = StyleClassifier(len(vocabulary), job.editor.restyle.guide)
    load_weights(guide, folder)
    return guide, vocabulary
