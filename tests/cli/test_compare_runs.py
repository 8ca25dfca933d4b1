"""`restyle compare` on the folders of runs, which the workflow's own stages have written and scored."""

import shutil
from argparse import Namespace
from statistics import fmean

import pytest
from cli.comparing import compare, write
from grammar import write_experiment
from helpers import load_experiment, read_csv
from reporting.handmade import RECORD

import restyle
from restyle import RestyleError
from restyle.data.corpus import Dataset
from restyle.experiment.run import Run
from restyle.metrics.scorer import load_judges
from restyle.stages.outputs import requests, write_outputs
from restyle.stages.score import score_run
from restyle.stages.stored_runs import keep
from restyle.toolkit.api import compare as field
from restyle.toolkit.api.shipped_test_set import Cache


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """An experiment with two seeds of two systems, whose test set is also a shipped one."""
    folder = tmp_path_factory.mktemp("runs")
    experiment, root = load_experiment(write_experiment(folder)), folder / "results/tiny"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(folder / "cache"))
        patch.setattr(field, "shipped_experiment", lambda: experiment)
        cache = Cache(experiment, "meals", print)
        dataset = Dataset(shutil.copytree(cache.dataset().folder, root / "data/meals"))
        judge = shutil.copytree(cache.judge(), root / "judges/style_meals")
        sources, [right], runs = requests(dataset)[0], dataset.references(), []
        for method, seed, count in (
            ("dast", 1, 70),
            ("dast", 2, 60),
            ("finetune", 1, 10),
            ("finetune", 2, 0),
        ):
            run = Run(method=method, target="meals", fraction=1, seed=seed)
            runs.append(root / "runs" / run.name)
            record = RECORD | {"run": run.model_dump()}
            write_outputs(runs[-1], dataset, right[:count] + sources[count:], record)
            score_run(runs[-1], dataset, load_judges({"style": judge}))
        stored = folder / "results/reference/tiny/runs" / runs[0].name
        keep(runs[0], dataset, stored)
        yield Namespace(runs=runs, stored=stored, sources=sources, right=right, judge=judge)


@pytest.mark.parametrize("test_set", ["their own", "shipped", "files"])
def test_runs_get_the_means_of_the_workflows_scores(made, tmp_path, test_set):
    files = [
        "--sources",
        write(tmp_path / "s", made.sources),
        "--references",
        write(tmp_path / "r", made.right),
    ]
    options = {"their own": [], "shipped": ["--test-set", "meals"], "files": [*files, "--judge", made.judge]}
    rows, _ = compare(*made.runs, "--seeds", 2, *options[test_set], "--json")
    assert [row["system"] for row in rows] == [*map(str, made.runs[::2]), "copy"]
    for row, runs in ((rows[0], made.runs[:2]), (rows[1], made.runs[2:])):
        scores = [read_csv(run / "scores.csv")[0] for run in runs]
        for name in ("s_acc", "hbleu", "g_score", "chrf"):
            assert row[name] == pytest.approx(fmean(float(each[name]) for each in scores), abs=1e-4)


def test_a_file_a_list_and_a_stored_run_stand_beside_a_run(made, tmp_path):
    lines = [row["output"] for row in read_csv(made.runs[0] / "outputs.tsv", "\t")]
    rows, said = compare(write(tmp_path / "mine", lines), *made.runs[:2], made.stored, "--json")
    assert rows[0]["g_score"] == rows[1]["g_score"] == rows[3]["g_score"] > rows[2]["g_score"]
    assert "seeds of one system" in said
    assert restyle.compare([lines, made.runs[0]])[1] == rows[1]
    assert restyle.compare([str(made.stored)], test_set="meals")[0]["g_score"] == rows[0]["g_score"]


def test_runs_without_a_judge_get_the_other_scores(made, tmp_path):
    root = shutil.copytree(
        made.runs[0].parents[1], tmp_path / "tiny", ignore=shutil.ignore_patterns("judges")
    )
    rows, said = compare(root / "runs" / made.runs[0].name, "--json")
    assert (rows[0]["s_acc"], rows[0]["unchanged"]) == (None, 100 * 10 / 80)
    assert "there is no style judge in" in said


def test_a_wrong_folder_is_named_with_its_cause(made, tmp_path):
    moved, unfinished = (shutil.copytree(made.runs[0], tmp_path / name) for name in ("moved", "unfinished"))
    (unfinished / "outputs.tsv").unlink()
    backwards, half = (
        write(tmp_path / "back", made.sources[::-1]),
        write(tmp_path / "half", made.sources[:40]),
    )
    for arguments, message in (
        ([made.runs[0].parent], "runs is not a restyle run: it has no run.json"),
        ([unfinished], "unfinished has no outputs.tsv"),
        ([moved], "moved: its test set is not in .*. Give --test-set meals, or --sources"),
        ([made.stored, "--sources", half], "seed1 has only edits of sentences. Give --test-set meals"),
        ([moved, "--sources", half], "outputs.tsv has 80 outputs, but .*half has 40 lines"),
        ([moved, "--sources", backwards], "outputs.tsv, line 2: the source is .*, but .*back has"),
        (
            [*made.runs[1:3], "--seeds", 2],
            "dast_.*_seed2 and .*finetune_.*_seed1 are not seeds of one system",
        ),
    ):
        with pytest.raises(RestyleError, match=message):
            compare(*arguments)
