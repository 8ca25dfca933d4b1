import math
from types import SimpleNamespace

import pytest
from helpers import scores_of
from hypothesis import given
from hypothesis import strategies as st
from nltk.translate.bleu_score import corpus_bleu

from restyle.metrics.bleu import bleu
from restyle.metrics.selection import rank

sentences = st.lists(st.sampled_from("abA"), min_size=4, max_size=9)


def test_bleu_by_hand():
    # Precisions 4/5, 3/4, 2/3 and 1/2; five words where the reference has six.
    assert bleu(["a b c d x"], [["a b c d e f"]]) == pytest.approx(100 * math.exp(1 - 6 / 5) * 0.2**0.25)


@pytest.mark.filterwarnings("ignore::UserWarning")
@given(st.lists(st.tuples(sentences, sentences, sentences), min_size=1, max_size=8))
def test_bleu_equals_the_library_that_the_authors_used(rows):
    outputs, *references = ([" ".join(words) for words in column] for column in zip(*rows, strict=True))
    expected = 100 * corpus_bleu([row[1:] for row in rows], [row[0] for row in rows])
    assert bleu(outputs, references) == pytest.approx(expected, abs=1e-6)


def test_printed_g_score_by_hand():
    # The first has precisions 3/4, 1/3, 0.1/2 and 0.1/1. The second is perfect, the third empty.
    content = (3 / 4 * 1 / 3 * 0.05 * 0.1) ** 0.25
    expected = 100 * (2 * 0.8 * content / (0.8 + content) + 2 * 0.5 / 1.5 + 0) / 3
    judge = SimpleNamespace(fingerprint="", probabilities=lambda *_: [0.8, 0.5, 0])
    scores = scores_of(["a b x d", "a b c d", ""], ["x"] * 3, [["a b c d"] * 3], ["up"] * 3, style=judge)
    assert scores["g_score"] == pytest.approx(expected)
    assert scores["g_geometric"] == pytest.approx(math.sqrt(100 / 3 * scores["hbleu"]))


def test_unchanged_and_doubled():
    assert scores_of(["a  b", "a B", "", "c"], ["a b", "a b", "a", "d"])["unchanged"] == 25
    assert scores_of(["so so good", "good ! !", "a b a", "", "x 1 1"], ["a"] * 5)["doubled"] == 40


class Oracle:
    fingerprint = "oracle"

    def probabilities(self, sentences, labels):
        return [0.9 if label in sentence else 0.1 for sentence, label in zip(sentences, labels, strict=True)]


def test_accuracies_count_the_wanted_label_and_content_falls_back_on_the_input():
    outputs = ["up in the target", "down in a target", "up we all go", "x y z target"]
    scores = scores_of(outputs, outputs, to=["up", "down", "down", "up"], style=Oracle(), domain=Oracle())
    assert (scores["s_acc"], scores["d_acc"], scores["self_bleu"], scores["hbleu"]) == (50, 75, 100, None)
    assert scores["g_geometric"] == pytest.approx(math.sqrt(5000))
    assert scores["g_score"] == pytest.approx(100 * (1.8 / 1.9 + 0.2 / 1.1) / 2)
    assert "refs:0|case:mixed|tok:none|smooth:none|style-judge:oracle" in scores["signature"]


def test_selection_takes_the_best_self_bleu_past_the_threshold_else_the_best_accuracy():
    checkpoints = [(60, 70), (90, 40), (95, 35), (89, 50)]
    assert max(checkpoints, key=lambda each: rank(*each, 90)) == (90, 40)
    assert max(checkpoints, key=lambda each: rank(*each, 99)) == (95, 35)


def test_changed_lengths_and_the_commonest_insertion_by_hand():
    sources = ["good tea .", "good soup .", "so awful !", "fine ."]
    outputs = ["awful awful tea !", "Awful soup !", "so awful !", "bad !"]
    assert scores_of(outputs, sources)["length_changed"] == 25
    # "awful" is new in two outputs. The mark is new in three, but is no word.
    assert scores_of(outputs, sources)["top_insertion"] == 50
    assert scores_of(sources, sources)["top_insertion"] == 0
