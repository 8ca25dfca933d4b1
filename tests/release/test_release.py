"""The two promises: what a release stored still opens, and programs written against it still work.

Each folder here is named after a released commit, and `make_fixtures.py` made it with that commit's code.
"""

import json
import shutil
from pathlib import Path

import pytest
import yaml
from helpers import installed_as, load_experiment, read_csv
from hub import needs_extra
from interface import describe

from restyle import load
from restyle.data.corpus import Dataset
from restyle.experiment.planning.jobs import Jobs
from restyle.files import read_record
from restyle.reporting.collect import read_scores
from restyle.runs.reference import take_over
from restyle.runs.score import open_judges, score_run
from restyle.runs.transfer import transfer_test

RELEASE = Path(__file__).parent / "b66f30c"
DATA = Dataset(RELEASE / "data")
STORED = "dast_films_meals_50pct_seed1"
RUNS = [
    pytest.param(path, id=path.name, marks=[needs_extra] if "+pretrained" in path.name else [])
    for path in sorted(RELEASE.glob("runs/*"))
]


@pytest.fixture
def plugin():
    with installed_as(RELEASE / "plugin"):
        yield


def test_there_is_a_model_of_each_released_method():
    assert len(RUNS) == 11 + len(["restyle+pretrained", "word-swap"])


@pytest.mark.parametrize("run", RUNS)
def test_a_released_model_gives_the_same_outputs(run, plugin, tmp_path):
    transfer_test(run / "model", DATA, tmp_path)
    assert (tmp_path / "outputs.tsv").read_text() == (run / "outputs.tsv").read_text()
    written, model = json.loads((run / "ordinary.json").read_text()), load(run / "model")
    for style in model.styles:
        assert model.transfer(written["sources"], to=style) == written[style]


def test_a_stored_run_is_taken_over_and_released_judges_give_it_the_same_scores(tmp_path):
    take_over(RELEASE / "stored" / STORED, DATA, tmp_path)
    assert (tmp_path / "outputs.tsv").read_text() == (RELEASE / "runs" / STORED / "outputs.tsv").read_text()
    folders = {path.name.partition("_")[0]: path for path in (RELEASE / "judges").iterdir()}
    score_run(tmp_path, DATA, open_judges(folders))
    released = [row for row in read_csv(RELEASE / "scores.csv") if row["run"] == STORED]
    for before, now in zip(released, read_csv(tmp_path / "scores.csv"), strict=True):
        assert now["signature"].partition("|sacrebleu")[0] == before["signature"].partition("|sacrebleu")[0]
        for metric in (
            "s_acc",
            "d_acc",
            "hbleu",
            "self_bleu",
            "g_score",
            "content",
            "strength",
            "perplexity",
        ):
            assert float(now[metric]) == pytest.approx(float(before[metric]), rel=1e-3)


def test_a_released_configuration_finds_its_stored_run(plugin, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(RELEASE / "stored", tmp_path / "results/reference/tiny/runs")
    config = yaml.safe_load((RELEASE / "tiny.yaml").read_text()) | {"take_over": True}
    assert Jobs(load_experiment(config)).named("take-over") == [STORED]


def test_released_scores_and_records_open_whole():
    released = read_csv(RELEASE / "scores.csv")
    assert read_scores([RELEASE / "scores.csv"])[list(released[0])].to_dict("records") == released
    path = RELEASE / "stored" / STORED / "run.json"
    record = json.loads(path.read_text())
    assert read_record(path, record.pop("format")) | {"version": 1} == record


def test_released_commands_flags_settings_and_defaults_stand():
    released, now = json.loads((RELEASE / "interface.json").read_text()), describe()
    # A flag that had to be given may gain a default.
    optional = {name: "required" for name, was in released.items() if was == "required" and name in now}
    assert {name: (now | optional).get(name) for name in released} == released
    known = {name.partition(" -")[0] for name in released if name.startswith("restyle ")}
    new_flags = [name for name in now.keys() - released.keys() if name.partition(" -")[0] in known]
    assert [name for name in new_flags if now[name] == "required"] == []
