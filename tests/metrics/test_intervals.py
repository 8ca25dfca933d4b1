from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from restyle.metrics import intervals
from restyle.metrics.bleu import bleu, sentence_bleus, smoothed_bleu
from restyle.metrics.declaration import Scored
from restyle.metrics.intervals import System, compare
from restyle.metrics.ngrams import overlap
from restyle.metrics.scorer import Scorer, by_sentence, from_means

SENTENCE = st.lists(st.sampled_from("ab"), max_size=9).map(" ".join)


@given(st.lists(st.tuples(SENTENCE, SENTENCE.filter(bool), SENTENCE.filter(bool)), min_size=1, max_size=6))
def test_bleu_from_counts_is_sacrebleus(rows):
    outputs, *references = zip(*rows, strict=True)
    columns = by_sentence(Scored(outputs, outputs, references))
    means = {name: np.mean(values, keepdims=True) for name, values in columns.items()}
    theirs = sacrebleu.corpus_bleu(outputs, references, tokenize="none", smooth_method="none", force=True)
    assert [from_means("hbleu", means)[0], bleu(outputs, references)] == pytest.approx([theirs.score] * 2)


@given(SENTENCE, st.lists(SENTENCE.filter(bool), min_size=1, max_size=3))
def test_a_sentences_bleu_is_nltks(output, references):
    found = sentence_bleus(Scored([output], [""], [[each] for each in references]), "references")
    theirs = smoothed_bleu(output.split(), [each.split() for each in references])
    assert found == pytest.approx([100 * theirs])


def test_all_metrics_and_directions_share_one_count_of_the_ngrams(monkeypatch):
    counted = []
    monkeypatch.setattr(
        "restyle.metrics.bleu.overlap", lambda *given: counted.extend(given[0][0]) or overlap(*given)
    )
    judge = SimpleNamespace(fingerprint="", probabilities=lambda outputs, _: [1.0] * len(outputs))
    scorer = Scorer({"style": judge})
    scored = scorer.read(["a b", "b a"], ["a a", "b b"], [["a b", "b b"]], ["x", "y"])
    by_sentence(scored)
    assert scorer.scores(scored)["g_score"] and scorer.scores(scored.part([True, False]))["g_score"]
    assert len(counted) == 4, "each of two outputs, against its source and against its reference"


def system(*seeds, metric="g_score", sentences="both"):
    return System(sentences, [{metric: np.asarray(seed, float)} for seed in seeds])


def steady(metric="g_score", sentences="both"):
    """A system to borrow from whose seeds agree, so that only the test sentences widen an interval."""
    return system(np.zeros(300), np.zeros(300), metric=metric, sentences=sentences)


@pytest.mark.parametrize("paired", [True, False])
def test_the_test_sentences_share_of_the_interval_is_scipys(paired):
    rng = np.random.default_rng(0)
    theirs = rng.normal(20, 10, 300)
    ours = theirs + rng.normal(1, 2, 300)
    pair = [system(ours), system(theirs, sentences="both" if paired else "other")]
    _, margin, *ends = compare("g_score", pair, [steady(), steady(sentences="other")])
    wanted = stats.bootstrap(
        (ours, theirs),
        lambda a, b, axis: a.mean(axis) - b.mean(axis),
        paired=paired,
        method="percentile",
        rng=rng,
    ).confidence_interval
    assert margin == pytest.approx(ours.mean() - theirs.mean())
    assert ends == pytest.approx(list(wanted), abs=0.05 * (wanted.high - wanted.low))


def with_seeds(*scores, metric="g_score"):
    return system(*([score] for score in scores), metric=metric)


def test_the_seeds_share_of_the_interval_is_students():
    ours, theirs = (8.54, 8.39, 8.51), (8.27, 7.57, 8.27)
    margin = compare("g_score", [with_seeds(*ours), with_seeds(*theirs)])
    assert (margin.low, margin.high) == pytest.approx(stats.ttest_ind(ours, theirs).confidence_interval())
    assert margin.verdict == "cannot be told"


def test_with_seeds_the_p_value_and_a_systems_own_interval_are_students():
    ours, theirs = (8.54, 8.39, 8.51), (8.27, 7.57, 8.27)
    pair = [with_seeds(*ours), with_seeds(*theirs)]
    assert intervals.p_value("g_score", pair) == pytest.approx(stats.ttest_ind(ours, theirs).pvalue)
    wanted = stats.ttest_1samp(theirs, 0).confidence_interval()
    assert intervals.interval("g_score", pair[1]) == pytest.approx(wanted)


@pytest.mark.parametrize("seeds", [1, 3])
def test_the_p_value_is_five_percent_at_the_end_of_the_margins_interval(seeds):
    rng = np.random.default_rng(0)
    ours, theirs = (rng.normal(0, 10, (count, 200)) + rng.normal(0, 1, (count, 1)) for count in (3, seeds))
    low = compare("g_score", [system(*ours), system(*theirs)]).low
    assert intervals.p_value("g_score", [system(*(ours - low)), system(*theirs)]) == pytest.approx(0.05)


def test_one_seed_borrows_the_pooled_variance_and_without_a_lender_nothing_can_be_told():
    pair = [with_seeds(50), with_seeds(10)]
    assert compare("g_score", pair).verdict == "cannot be told"
    assert compare("g_score", pair, [system([1], [2], sentences="other")]).verdict == "cannot be told"
    assert compare("g_score", pair, [with_seeds(1, 2, metric="s_acc")]).verdict == "cannot be told"
    # Variances of 1 and 8 with 2 and 1 degrees of freedom pool to 10/3. Student's quantile for 3 is 3.182.
    margin = compare("g_score", pair, [with_seeds(1, 2, 3), with_seeds(20, 24)])
    assert (margin.high - margin.lead, margin.verdict) == (
        pytest.approx(3.182 * (20 / 3) ** 0.5, 1e-3),
        "holds",
    )


def test_seeds_that_agree_by_chance_leave_the_test_sentences_interval():
    luck = np.random.default_rng(0).normal(0, 10, (4, 400))
    ours, theirs = (system(*(mean + each - each.mean() for each in luck[mean::2])) for mean in (1, 0))
    # A mean of two seeds less another has a standard deviation of 10 a sentence, and so an error of 0.5.
    assert compare("g_score", [ours, theirs])[1:] == pytest.approx((1, 1 - 0.98, 1 + 0.98), abs=0.1)


def test_a_reversal_allows_for_the_number_of_rivals():
    ours, ahead, behind = with_seeds(9, 10, 11), with_seeds(11.5, 12.5, 13.5), with_seeds(0, 1, 2)
    assert compare("g_score", [ours, ahead]).verdict == "reversed"
    assert compare("g_score", [ours, behind, ahead]).verdict == "cannot be told"
    assert compare("g_score", [ahead, behind, ours]).verdict == "holds"


def test_a_reversal_names_the_rival_whose_lead_holds():
    ours, erratic, sure = with_seeds(9, 10, 11), with_seeds(0, 30, 60), with_seeds(19, 20, 21)
    margin = compare("g_score", [ours, erratic, sure])
    assert (margin.rival, margin.lead, margin.verdict) == (2, pytest.approx(-10), "reversed")


def test_the_best_rival_counts_and_a_lower_perplexity_is_better():
    figures = [[50], [60], [40], [70]]
    assert compare("g_score", [system(each) for each in figures])[:2] == (3, -20)
    assert compare("perplexity", [system(each, metric="perplexity") for each in figures])[:2] == (2, -10)


def simulated_verdicts(monkeypatch, seeds, difference=0, spreads=(1, 1), rivals=1, by_sentence=0.0):
    """A seed's score has a standard deviation of 1. `by_sentence` is the share due to single sentences."""
    monkeypatch.setattr(intervals, "SAMPLES", 200)
    monkeypatch.setattr(intervals, "BLOCKS", 1)
    monkeypatch.setattr(intervals, "_counts", cache(intervals._counts.__wrapped__))
    rng, count = np.random.default_rng(0), 50

    def drawn(mean, spread, seeds, difficulty):
        own = rng.normal(0, (1 - by_sentence) ** 0.5, (seeds, 1))
        luck = rng.normal(0, (by_sentence * count) ** 0.5, (seeds, count))
        return system(*(mean + difficulty + spread * (own + luck)))

    verdicts = []
    for _ in range(1000):
        difficulty = rng.normal(20, 10, count)
        ours = drawn(difference, spreads[0], seeds, difficulty)
        theirs = [drawn(0, spreads[1], seeds, difficulty) for _ in range(rivals)]
        lenders = [drawn(0, 1, 3, difficulty) for _ in range(3 if seeds == 1 else 0)]
        verdicts.append(compare("g_score", [ours, *theirs], lenders).verdict)
    return np.array(verdicts)


@pytest.mark.parametrize("by_sentence", [0, 0.5])
@pytest.mark.parametrize(
    ("seeds", "spreads", "rivals"),
    [*((seeds, (1, 1), 1) for seeds in (1, 2, 3, 5)), (3, (1, 2), 1), (5, (2, 1), 1), (3, (1, 1), 3)],
)
def test_equal_systems_seldom_get_a_decisive_verdict(monkeypatch, seeds, spreads, rivals, by_sentence):
    verdicts = simulated_verdicts(monkeypatch, seeds, 0, spreads, rivals, by_sentence)
    assert np.mean(verdicts != "cannot be told") <= 0.07


@pytest.mark.parametrize("by_sentence", [0, 0.5, 1])
def test_three_seeds_mostly_find_a_difference_of_three_standard_deviations(monkeypatch, by_sentence):
    assert np.mean(simulated_verdicts(monkeypatch, 3, 3, by_sentence=by_sentence) == "holds") >= 0.7
