import pytest
from grammar import CLASSIFIER
from helpers import CPU

from restyle.config.settings import JudgeSettings
from restyle.data.corpus import Sentence
from restyle.errors import RestyleError
from restyle.evaluation.judge import SPLITS, Judge, train_judge
from restyle.training.hardware import Hardware


def judge(corpus, folder):
    train_judge(
        "style judge",
        dict.fromkeys(SPLITS, corpus),
        JudgeSettings(**CLASSIFIER),
        folder,
        Hardware(CPU, False),
    )
    return Judge.load(folder)


def test_a_judge_learns_ignores_case_and_credits_no_empty_output(tmp_path):
    trained = judge([Sentence("up", "it is good"), Sentence("down", "it is bad")] * 5, tmp_path / "judge")
    found = trained.probabilities(
        ["GOOD", "it is good", "it is good", "", ""], ["up", "up", "down", "up", "down"]
    )
    assert [probability > 0.5 for probability in found] == [True, True, False, False, False]
    assert found[1] + found[2] == pytest.approx(1)


def test_a_judge_no_better_than_the_larger_class_stops_the_run(tmp_path):
    corpus = [Sentence("up", "all the same")] * 7 + [Sentence("down", "all the same")] * 3
    with pytest.raises(RestyleError, match=r"style judge is right on .* larger class gives 70\.0%"):
        judge(corpus, tmp_path / "judge")
    assert not (tmp_path / "judge").exists()
