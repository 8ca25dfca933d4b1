"""The variant `pretrained` in a configuration, with its extra and without."""

import sys

import pytest
from helpers import ROOT, load_experiment, shipped

from restyle import RestyleError
from restyle.cli.toolkit import train
from restyle.networks.hub import PINNED, load_network
from restyle.planning.jobs import Jobs
from restyle.toolkit.methods.editor import EditorParts

RUN = "restyle+pretrained_imdb_yelp_1pct_seed1"


@pytest.fixture
def without_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)


def test_it_has_defaults_of_its_own_which_a_user_can_change_one_by_one():
    plain, changed = EditorParts(), EditorParts(pretrained={}, search={"cost": 2})
    assert (plain.search.margin, changed.search.margin, changed.search.cost) == (3, 5, 2)
    assert EditorParts(**changed.model_dump()) == changed
    assert EditorParts(pretrained=None) == plain


def test_its_models_are_pinned():
    settings = EditorParts(pretrained={}).pretrained
    assert PINNED.fullmatch(settings.classifier.start)
    assert PINNED.fullmatch(settings.language_model.start)


def test_a_users_corpus_is_not_held_to_yelps_threshold(tmp_path):
    (path := tmp_path / "mine.csv").write_text("text,label\nfine,a\npoor,b\n")
    config = {"corpora": {"mine": {"train": str(path)}}, "methods": ["restyle"], "variants": ["pretrained"]}
    experiment = load_experiment(config)
    [settings] = map(experiment.settings, experiment.runs())
    assert (settings.selection.threshold, bool(settings.restyle.pretrained)) == (75, True)


def test_without_the_extra_only_its_runs_are_skipped(without_extra, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    jobs = Jobs(load_experiment(shipped("cpu")))
    needing = ("restyle+pretrained", "rewriter", "prompted")
    assert set(jobs.named("missing")) == {name for name in jobs.rows if name.startswith(needing)}
    assert any(
        RUN in warning and "pip install --upgrade transformers" in warning for warning in jobs.warnings
    )
    assert Jobs(load_experiment(shipped("config"))).named("missing") == []


def test_without_the_extra_its_stored_runs_are_taken_over(without_extra, monkeypatch):
    monkeypatch.chdir(ROOT)
    jobs = Jobs(load_experiment(shipped("cpu") | {"take_over": True}))
    assert jobs.routes[RUN] in ("take-over", "as-is")
    assert jobs.named("missing") == []
    # Only further seeds have no stored run.
    assert all(name.endswith(("seed2", "seed3")) for name in jobs.named("train"))


def test_without_the_extra_a_model_says_what_to_install(without_extra, tmp_path):
    with pytest.raises(RestyleError, match="pip install --upgrade transformers"):
        load_network(tmp_path)


def test_without_the_extra_train_stops_before_any_work(without_extra, tmp_path):
    (table := tmp_path / "mine.csv").write_text("text,label\nfine,a\npoor,b\n")
    (settings := tmp_path / "mine.yaml").write_text("training: {restyle: {pretrained: {}}}")
    with pytest.raises(RestyleError, match="pip install --upgrade transformers"):
        train(files=[str(table)], out=tmp_path / "model", configfile=settings)
    with pytest.raises(RestyleError, match="pip install --upgrade transformers"):
        train(files=[str(table)], out=tmp_path / "model", pairs=("text", "label"))
    assert set(tmp_path.iterdir()) == {table, settings}
