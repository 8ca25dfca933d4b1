"""What a release stored still opens.

Each folder here is named after a released commit, and `make_fixtures.py` made it with that commit's code.
"""

import json
import shutil
from pathlib import Path

import pytest
import yaml
from helpers import ROOT, installed_as, load_experiment, read_csv
from hub import keep_cut_answers, needs_extra

from restyle import __version__, load
from restyle.data.corpus import Dataset
from restyle.methods import method_names
from restyle.planning.jobs import Jobs
from restyle.reporting.collect import read_scores
from restyle.stages.score import open_judges, score_run
from restyle.stages.stored_runs import take_over
from restyle.stages.transfer import transfer_test
from restyle.storage.files import read_record

HERE = Path(__file__).parent
STORED = "dast_films_meals_50pct_seed1"
PRETRAINED = ("restyle+pretrained", "rewriter", "prompted")
RUNS = [
    pytest.param(
        path,
        id=f"{path.parents[1].name}-{path.name}",
        marks=[needs_extra] if path.name.startswith(PRETRAINED) else [],
    )
    for path in sorted(HERE.glob("*/runs/*"))
]


@pytest.fixture(params=["b66f30c", "2f483a3", "79ef021"])
def release(request):
    return HERE / request.param


@pytest.fixture
def plugin():
    with installed_as(HERE / "b66f30c/plugin"):
        yield


def test_there_is_a_model_of_each_method():
    assert {path.name.partition("_")[0] for path in HERE.glob("*/runs/*")} >= set(method_names())


@pytest.mark.parametrize("run", RUNS)
def test_a_released_model_gives_the_same_outputs(run, plugin, tmp_path, monkeypatch):
    # The prompted model names its instruction model by a relative path.
    monkeypatch.chdir(run.parents[1])
    if run.parents[1].name == "2f483a3":
        keep_cut_answers(monkeypatch)
    if run.name.startswith("prompted"):
        # Its stored outputs are from fp32, and an untrained model has too many near ties for bf16.
        monkeypatch.setattr("restyle.training.hardware.has_native_bf16", lambda device: False)
    transfer_test(run / "model", Dataset(Path("pairs" if "menu" in run.name else "data")), tmp_path)
    now, before = (read_csv(folder / "outputs.tsv", "\t") for folder in (tmp_path, run))
    changed = [pair for pair in zip(now, before, strict=True) if pair[0] != pair[1]]
    # Their arithmetic in 8 or 16 bits depends on the processor, and can turn a near tie.
    assert len(changed) <= (len(before) // 10 if run.name.startswith(("rewriter", "prompted")) else 0)
    if not changed:
        written, model = json.loads((run / "ordinary.json").read_text()), load(run / "model")
        sources = written.pop("sources")
        assert {style: model.transfer(sources, to=style) for style in written} == written


def test_a_stored_run_is_taken_over_and_released_judges_give_it_the_same_scores(release, tmp_path):
    data = Dataset(release / "data")
    take_over(release / "stored" / STORED, data, tmp_path)
    assert (tmp_path / "outputs.tsv").read_text() == (release / "runs" / STORED / "outputs.tsv").read_text()
    folders = {path.name.partition("_")[0]: path for path in (release / "judges").iterdir()}
    score_run(tmp_path, data, open_judges(folders))
    released = [row for row in read_csv(release / "scores.csv") if row["run"] == STORED]
    metrics = ("s_acc", "d_acc", "hbleu", "self_bleu", "g_score", "content", "strength", "perplexity")
    for before, now in zip(released, read_csv(tmp_path / "scores.csv"), strict=True):
        assert now["signature"].partition("|sacrebleu")[0] == before["signature"].partition("|sacrebleu")[0]
        for metric in metrics:
            assert float(now[metric]) == pytest.approx(float(before[metric]), rel=1e-3)


def test_a_released_configuration_finds_its_stored_run(release, plugin, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(release / "stored", tmp_path / "results/reference/tiny/runs")
    (tmp_path / "menu.tsv").write_text("negative\tpositive\nbad\tgood\n")
    config = yaml.safe_load((release / "tiny.yaml").read_text()) | {"take_over": True}
    assert Jobs(load_experiment(config)).named("take-over") == [STORED]


def test_released_scores_and_records_open_whole(release):
    released = read_csv(release / "scores.csv")
    assert read_scores([release / "scores.csv"])[list(released[0])].to_dict("records") == released
    path = release / "stored" / STORED / "run.json"
    record = json.loads(path.read_text())
    assert read_record(path, record.pop("format")) | {"version": 1} == record


def test_the_citation_has_the_version():
    assert yaml.safe_load((ROOT / "CITATION.cff").read_text())["version"] == __version__
