"""Our counts of n-grams against sacrebleu's, on random texts with many repeats, ties and blanks."""

import random

import numpy as np
import pytest
from sacrebleu import BLEU, CHRF

from restyle.metrics import dast_paper, ngrams
from restyle.metrics.bleu import _ngram_counts
from restyle.metrics.declaration import Scored


@pytest.mark.parametrize("sets", [1, 3])
def test_each_sentences_counts_are_sacrebleus(sets, monkeypatch):
    monkeypatch.setattr(ngrams, "CHUNK", 7)
    rng, words = random.Random(sets), ["a", "b", "ab", "\u00e9", "\U0001f600", ".", "\u00a0"]
    outputs, *references = (
        [" ".join(rng.choices(words, k=rng.randrange(9))) for _ in range(300)] for _ in range(1 + sets)
    )
    bleu, chrf = BLEU(tokenize="none", smooth_method="none", force=True), CHRF()
    counted = dast_paper.CHRF.of_sentences(Scored(outputs, sources=(), references=references))
    ours = dast_paper.CHRF.from_means({name: np.array(each) for name, each in counted.items()})
    for place, (output, row) in enumerate(zip(outputs, _ngram_counts(outputs, references), strict=True)):
        if wanted := [each[place] for each in references if each[place].strip()]:
            found = bleu.corpus_score([output], [[each] for each in wanted])
            assert row.tolist() == [found.sys_len, found.ref_len, *found.counts, *found.totals]
            assert ours[place] == pytest.approx(chrf.sentence_score(output, wanted).score)
            theirs = chrf._extract_corpus_statistics([output], [[each] for each in wanted])[0]
            assert [each[place] for each in counted.values()] == theirs
        else:
            assert not row.any() and not any(each[place] for each in counted.values())
