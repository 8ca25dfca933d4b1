"""Tables of sentences and their rewrites."""

from collections import Counter

import pytest
from helpers import load_experiment

from restyle import RestyleError
from restyle.data.corpus import Dataset, texts
from restyle.data.prepare import prepare
from restyle.data.subsets import subset
from restyle.text.treebank import identity

ROWS = [f"gimme {number},Please give Ann {number}.," for number in range(40)]


def experiment_of(tmp_path, rows=ROWS, pairs=("rude", "kind"), **corpus):
    (tmp_path / "pairs.csv").write_text("\n".join(["Rude,Kind,Kinder", *rows]))
    config = {"name": "x", "methods": ["rewriter", "restyle"], "sources": ["imdb"], "targets": ["mine"]}
    config |= {"fractions": [1], "studies": {"main": {"title": "x"}}}
    given = {"train": tmp_path / "pairs.csv", "pairs": pairs, **corpus}
    return load_experiment(config | {"corpora": {"mine": given}})


def prepared(tmp_path, *arguments, **corpus):
    prepare(experiment_of(tmp_path, *arguments, **corpus).recipe("mine"), tmp_path / "data")
    return Dataset(tmp_path / "data")


def test_only_a_method_that_takes_pairs_does_without_a_source(tmp_path):
    experiment = experiment_of(tmp_path)
    rewriter, editor = experiment.runs()
    assert (rewriter.source, editor.source) == ("", "imdb")
    assert experiment.settings(rewriter).rewriter.pairs


def test_several_rewrites_in_rows_or_columns_become_references(tmp_path):
    rows = ["Go,Please go.,Do go.", "go,Kindly go.,", "stop,Please stop.,", "alone,,", ",,"]
    (tmp_path / "test.csv").write_text("\n".join(["rude,kind,kinder", *rows]))
    data = prepared(tmp_path, pairs={"rude": "rude", "kind": ["kind", "kinder"]}, test=tmp_path / "test.csv")
    assert data.split("test") == [("rude", "go"), ("rude", "stop")]
    assert data.references() == [[f"{each} go .", "please stop ."] for each in ("please", "do", "kindly")]
    assert data.record["removed"]["incomplete"] == 1


@pytest.mark.parametrize("tokenised", [False, True])
def test_no_side_of_a_held_out_pair_is_trained_on(tmp_path, tokenised):
    shared = [f"gimme {number},Thanks {number % 7},," for number in range(40)]
    data = prepared(tmp_path, ROWS + shared, tokenised=tokenised)
    held_out = texts(data.split("dev") + data.split("test")) + sum(data.references(), [])  # noqa: RUF017
    trained = texts(data.split("train")) + [text for pair in data.one_way_pairs() for text in pair]
    assert len(data.split("test")) == 4
    assert len(data.one_way_pairs()) == len(data.pairs()) >= 32
    assert not set(map(identity, held_out)) & set(map(identity, trained))


def test_a_fraction_keeps_its_pairs_whole_and_in_their_own_case(tmp_path):
    data = prepared(tmp_path)
    half, quarter = subset(data, 0.5, 1), subset(data, 0.25, 1)
    pairs = data.rewrites_within(half)
    assert (len(half), len(pairs), Counter(quarter) < Counter(half)) == (32, 16, True)
    assert all(wanted == ("kind", f"Please give Ann {given.text.split()[1]} .") for given, wanted in pairs)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"pairs": ["rude", "Rude"]}, "and then another"),
        ({"pairs": ["rude", "nice"]}, r"pairs.csv, line 1: no header has the columns rude, nice"),
        ({"cut_into_sentences": True}, "does not go with `cut_into_sentences`"),
        ({"max_words": 3}, r"pairs.csv has 0 sentences with a rewrite, of up to 3 tokens"),
        ({"rows": [*ROWS, "a,b,c,d"]}, "pairs.csv, line 42"),
    ],
)
def test_bad_pairs_are_refused_with_their_cause(tmp_path, changes, cause):
    with pytest.raises(RestyleError, match=cause):
        prepared(tmp_path, **changes)


def test_overlong_pairs_are_left_out_with_a_warning(tmp_path, caplog):
    prepared(tmp_path, [*ROWS, f"gimme 1,{'please ' * 21},", f"{'now ' * 21},Soon.,"])
    assert "2 pairs have a side of over 20 tokens" in caplog.text
