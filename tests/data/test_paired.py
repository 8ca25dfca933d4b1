"""Tables of sentences and their rewrites."""

from collections import Counter
from pathlib import Path

import pytest
from helpers import ROOT, load_experiment, needs_mirror, shipped
from sacrebleu import corpus_bleu

from restyle import RestyleError
from restyle.data.corpus import Dataset, drawn_size, subset, texts
from restyle.data.fetch import fetch
from restyle.data.tokens import identity
from restyle.planning.jobs import Jobs
from restyle.toolkit.files.importing import import_corpus, split_corpus
from restyle.toolkit.methods.rewriter import RewriterSettings

ROWS = [f"gimme {number},Please give Ann {number}.," for number in range(40)]


def experiment_of(tmp_path, rows=ROWS, pairs=("rude", "kind"), **corpus):
    (tmp_path / "pairs.csv").write_text("\n".join(["Rude,Kind,Kinder", *rows]))
    config = {"name": "x", "methods": ["rewriter", "restyle"], "sources": ["imdb"], "targets": ["mine"]}
    config |= {"fractions": [1], "studies": {"main": {"title": "x"}}}
    given = {"train": tmp_path / "pairs.csv", "pairs": pairs, **corpus}
    return load_experiment(config | {"corpora": {"mine": given}})


def prepared(tmp_path, *arguments, **corpus):
    import_corpus(experiment_of(tmp_path, *arguments, **corpus).recipe("mine"), tmp_path / "data")
    return Dataset(tmp_path / "data")


def test_only_a_method_that_takes_pairs_does_without_a_source(tmp_path):
    experiment = experiment_of(tmp_path)
    rewriter, editor = experiment.runs()
    assert (rewriter.source, editor.source) == ("", "imdb")
    assert experiment.settings(rewriter).rewriter.pairs


def test_only_a_method_that_takes_pairs_trains_without_the_style_judge(tmp_path):
    experiment = experiment_of(tmp_path)
    inputs = [Jobs(experiment).training_inputs(run.name) for run in experiment.runs()]
    assert ["judge" in each for each in inputs] == [False, True]


def test_pairs_have_defaults_of_their_own_which_a_setting_replaces():
    given = {"rewriter": {"ranking": {"cost": 1}, "writer": {"passes": 2}}}
    parts = RewriterSettings.model_validate(given).for_data(False, True).rewriter
    assert (parts.ranking.cost, parts.ranking.writing, parts.classifier.weight) == (1, 0, 0)
    assert (parts.writer.passes, parts.writer.steps) == (2, 1200)


@pytest.mark.parametrize(("pool", "size"), [(10, 2), (150, 15), (300, 20), (2000, 100), (99999, 200)])
def test_a_twentieth_is_20_to_200_and_never_over_a_tenth(pool, size):
    assert drawn_size("twentieth", pool) == size


def test_several_rewrites_in_rows_or_columns_become_references(tmp_path):
    rows = ["Go,Please go.,Do go.", "go,Kindly go.,", "stop,Please stop.,", "alone,,", ",,"]
    (tmp_path / "test.csv").write_text("\n".join(["rude,kind,kinder", *rows]))
    data = prepared(tmp_path, pairs={"rude": "rude", "kind": ["kind", "kinder"]}, test=tmp_path / "test.csv")
    assert data.split("test") == [("rude", "Go"), ("rude", "stop")]
    assert data.references() == [[f"{each} go .", "Please stop ."] for each in ("Please", "Do", "Kindly")]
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
    prepared(tmp_path, [*ROWS, f"gimme 1,{'please ' * 101},", f"{'now ' * 101},Soon.,", f"{'so ' * 99},So.,"])
    assert "2 pairs have a side of over 100 tokens" in caplog.text


def test_pairs_are_kept_as_they_were_written(tmp_path):
    rows = [f'hey...its Ann{number} ( lol ),"Hey, it\u2019s Ann{number}.",' for number in range(40)]
    tokens, written = next(iter(prepared(tmp_path, rows).written_pairs().items()))
    name = tokens[0].split()[3]
    assert tokens == (f"hey ... its {name} ( lol )", f"Hey , it 's {name} .")
    assert written == (f"hey...its {name} ( lol )", f"Hey, it\u2019s {name}.")


def test_two_settings_prepare_pairs_as_a_released_project_had_them(tmp_path):
    released = Dataset(ROOT / "tests/release/2f483a3/pairs")
    pairs = [*released.one_way_pairs(), *released.dev_rewrites().items()]
    rows = [f'"{text}","{rewrite}",' for text, rewrite in pairs] + [f"{'now ' * 21},Soon.,"]
    data = prepared(tmp_path, rows, lower_case=True, max_words=20)
    assert all(text == text.lower() for name in ("train", "dev", "test") for _, text in data.split(name))
    assert (
        data.record["prepared"] == released.record["prepared"] and data.record["removed"]["long_pairs"] == 1
    )


@needs_mirror
def test_rocs_keeps_every_sentence_with_its_case(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    experiment = load_experiment(shipped("cpu"))
    for path in experiment.recipe("rocs").files():
        fetch(experiment.downloads()[path], tmp_path / path)
    sides = [Path(part.location).read_text().splitlines() for part in experiment.recipe("rocs").train]
    assert corpus_bleu(sides[0], [sides[1]]).score == pytest.approx(57.3, abs=0.1)
    corpora, pairs, removed, *_ = split_corpus(experiment.recipe("rocs"))
    assert removed["too_long"] == 0 and len(corpora["test"]) == 300 and len(pairs) > 1450
    assert sum(text[0].isupper() for _, text in corpora["references0"]) > 250
