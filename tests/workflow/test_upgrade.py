"""An upgrade costs users no training. The projects here were made by the released commits."""

import tarfile

import pytest
import yaml
from helpers import ROOT, job_counts, load_experiment, read_csv, run_here, snakemake

from restyle.planning.jobs import Jobs
from restyle.planning.migration import move_shared_jobs

AFTER_TRAINING = {"transfer_test", "copy_input", "score_run", "collect_scores"}
SCORES = "results/tiny/scores.csv"


def trained_files(project):
    return sorted(path.read_bytes() for path in project.glob("results/**/*.safetensors"))


@pytest.mark.parametrize("release", ["b66f30c", "2f483a3", "79ef021"])
def test_after_one_command_a_released_project_trains_nothing_and_scores_as_it_did(release, tmp_path):
    with tarfile.open(ROOT / "tests/release" / release / "project.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    weights, scores = trained_files(tmp_path), read_csv(tmp_path / SCORES)
    assert "keep_training with --touch" in snakemake(tmp_path, SCORES, "--dry-run")

    snakemake(tmp_path, "keep_training", "--touch")
    printed = snakemake(tmp_path, SCORES, "--dry-run")
    assert set(job_counts(printed)) == AFTER_TRAINING
    assert "keep_training" not in printed

    run_here(tmp_path, SCORES)
    assert trained_files(tmp_path) == weights
    for before, now in zip(scores, read_csv(tmp_path / SCORES), strict=True):
        assert [now[key] for key in ("run", "s_acc", "hbleu")] == [
            before[key] for key in ("run", "s_acc", "hbleu")
        ]


def test_runs_with_different_evaluators_each_keep_the_generator_that_they_shared(tmp_path, monkeypatch):
    with tarfile.open(ROOT / "tests/release/79ef021/project.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    generators = "results/tiny/shared/generator_*/*.safetensors"
    [released] = [path.read_bytes() for path in tmp_path.glob(generators)]
    monkeypatch.chdir(tmp_path)
    wide = {"wide": {"rls": {"discriminator": {"size": 6}}}}
    changes = {"methods": ["rls"], "variants": ["", "wide"], "variant_settings": wide}
    move_shared_jobs(Jobs(load_experiment(yaml.safe_load((tmp_path / "tiny.yaml").read_text()) | changes)))
    assert [path.read_bytes() for path in tmp_path.glob(generators)] == [released, released]
