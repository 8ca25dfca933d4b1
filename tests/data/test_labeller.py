import math

import pytest
from helpers import load_experiment, shipped
from mail import rated, sentences, write_mail

from restyle.data.corpus import Dataset
from restyle.data.prepare import prepare
from restyle.errors import RestyleError


def prepared(folder, **files):
    folder.mkdir(exist_ok=True)
    experiment = load_experiment(shipped("cpu") | {"datasets": write_mail(folder, **files)})
    prepare(experiment.recipe("enron-open"), folder / "prepared")
    return Dataset(folder / "prepared")


def everything(dataset):
    return sorted(each for split in ("train", "dev", "test") for each in dataset.split(split))


def test_clear_prose_gets_its_style_once_and_the_rest_is_left_out(tmp_path):
    others = [
        "hey ann , gimme the memo .",
        "hey bob , gimme < b > the memo .",
        "yo cy , grab cy@example.org .",
    ]
    dataset = prepared(tmp_path, more=others)
    wanted = [(style, text) for style in ("formal", "informal") for text in sentences(style)]
    assert everything(dataset) == sorted(wanted)
    assert dataset.record["removed"]["unclear"] == len(sentences("unclear"))


def test_the_labeller_is_measured_on_held_out_ratings_by_spearmans_formula(tmp_path):
    """People rank the three short ones 1, 3, 2, and the labeller 1, 2, 3. Both find the long one formal."""
    texts = [sentences(style, "that")[0] for style in ("informal", "unclear", "formal")]
    held_out = [
        *zip((-1, 2, 1), texts, strict=True),
        (3, "dear esteemed , kindly please provide review " * 3),
    ]
    figures = prepared(tmp_path, held_out=held_out).record["labeller"]
    assert (figures["held_out"], figures["held_out_short"]) == (4, 3)
    assert figures["spearman_short"] == pytest.approx(1 - 6 * 2 / (3 * 8))
    assert figures["spearman"] == pytest.approx(1 - 6 * 2 / (4 * 15))


def test_it_learns_from_no_held_out_sentence_however_that_is_written(tmp_path):
    leaked = [(-rating, text.upper().replace(" ,", "")) for rating, text in rated("that")]
    clean, other = prepared(tmp_path / "a"), prepared(tmp_path / "b", ratings=rated("this") + leaked)
    assert other.record["labeller"] == clean.record["labeller"]
    assert everything(other) == everything(clean)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"ratings": rated("that")}, "ratings: the labeller has 0 rated sentences"),
        ({"ratings": [*rated("this"), (math.nan, "so .")]}, "ratings, line 561: expected a mean rating"),
    ],
)
def test_ratings_that_teach_nothing_are_refused(tmp_path, files, message):
    with pytest.raises(RestyleError, match=message):
        prepared(tmp_path, **files)


def test_the_shipped_labeller_and_judge_learn_from_none_of_the_lines_that_check_them():
    experiment = load_experiment(shipped("paper"))
    judge, labeller = experiment.recipe("rated-all"), experiment.recipe("enron-open").labeller
    assert experiment.recipe("imdb-formality").labeller == labeller
    for learnt, [checked] in ((judge.train + judge.dev, judge.test), (labeller.ratings, labeller.held_out)):
        assert all(part.lines[1] < checked.lines[0] for part in learnt if part.file == checked.file)


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"rated_by_people": "yelp"}, r"enron-open\.rated_by_people: 'yelp' is not one of"),
        ({"pools": {"labelled": {"labeller": None}}}, "the reader `mail` needs a `style`"),
    ],
)
def test_an_entry_that_would_mislabel_is_refused(entry, message):
    with pytest.raises(RestyleError, match=message):
        load_experiment(shipped("cpu") | {"datasets": {"enron-open": entry}})
