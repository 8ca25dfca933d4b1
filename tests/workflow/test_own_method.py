"""The method restyle through the workflow, with its dial."""

import shutil

import pytest
import yaml
from grammar import write_experiment
from helpers import read_csv, restyle, run_here
from hub import needs_extra, write_models

from restyle import RestyleError, load

RUN = "results/tiny/runs/restyle_films_meals_50pct_seed1"


@pytest.fixture(scope="module")
def dialled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dialled")
    write_experiment(
        folder,
        methods=["restyle"],
        variants=["", "off"],
        studies={"main": {"title": "Dial", "dial": True}},
        overrides=[{"when": {"variant": "off"}, "set": {"restyle": {"strength": 0}}}],
    )
    run_here(folder, "main")
    return folder


def test_it_learns_the_grammar_and_its_variants_share_a_filler(dialled):
    rows = read_csv(dialled / "results/tiny/tables/main.csv")
    ours = {row["variant"]: row for row in rows if row["method"] == "restyle"}
    assert float(ours[""]["s_acc"]) >= 95
    assert float(ours[""]["self_bleu"]) >= 40
    assert float(ours["off"]["unchanged"]) == 100
    assert len(list((dialled / "results/tiny/shared").glob("filler_*"))) == 1
    assert (dialled / "results/tiny/figures/main_dial.png").read_bytes().startswith(b"\x89PNG")


def test_the_dial_turns_without_training(dialled):
    row = read_csv(dialled / RUN / "outputs.tsv", "\t")[0]
    off = dialled / RUN.replace("restyle_", "restyle+off_") / "model"
    assert load(off).transfer([row["source"]], row["to"]) == [row["source"]]
    assert load(off, strength=1).transfer([row["source"]], row["to"]) == [row["output"]] != [row["source"]]
    done = restyle("transfer", off, "--to", row["to"], "--strength", 1, stdin=row["source"].encode())
    assert done.stdout == row["output"] + "\n"


@pytest.mark.parametrize("strength", [-1, 101, float("nan")])
def test_an_impossible_strength_is_refused(dialled, strength):
    with pytest.raises(RestyleError, match="must be from 0 to 100"):
        load(dialled / RUN / "model", strength=strength)


def test_another_method_has_no_dial(finished):
    with pytest.raises(RestyleError, match="no strength"):
        load(finished / "results/tiny/runs/dast_films_meals_50pct_seed1/model", strength=2)


@needs_extra
def test_the_pretrained_variant_gets_a_row_that_says_so(dialled, tmp_path):
    folder = shutil.copytree(dialled, tmp_path / "copy", symlinks=True)
    config = yaml.safe_load((folder / "tiny.yaml").read_text())
    config["variants"] = ["", "pretrained"]
    config["variant_settings"] = {
        "pretrained": {"restyle": {"pretrained": write_models(tmp_path), "weights": [4, 8]}}
    }
    (folder / "tiny.yaml").write_text(yaml.safe_dump(config))
    shutil.rmtree(folder / "results/tiny/tables")
    assert "mem_mb=8000" in run_here(folder, "results/tiny/tables/main.md")
    row = read_csv(folder / "results/tiny/tables/main.csv")[-1]
    assert (row["variant"], float(row["s_acc"]) >= 90) == ("pretrained", True)
    assert (
        "restyle pretrained: starts from the pretrained"
        in (folder / "results/tiny/tables/main.md").read_text()
    )
    assert len(list((folder / "results/tiny/shared").glob("filler_*"))) == 1
