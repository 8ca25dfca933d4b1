"""The real workflow, on the generated corpus."""

import json
import re
import shutil

import pytest
from grammar import ADJECTIVES, NOUNS, write_experiment
from helpers import ROOT, planned, read_csv, run_here, snakemake

from restyle.data.corpus import Dataset
from restyle.stages.stored_runs import kept_outputs

DAST, CONTROLGEN = "dast_films_meals_50pct_seed1", "controlgen_meals_50pct_seed1"
COLUMNS = (
    "method,variant,source,target,fraction,seed,direction,train_sentences,train_seconds,commit,s_acc,d_acc,"
    "hbleu,self_bleu,g_score,g_geometric,content,strength,overall,perplexity,unchanged,doubled,"
)


@pytest.mark.parametrize("run", [DAST, CONTROLGEN])
def test_the_model_swaps_the_adjective_and_keeps_the_rest(finished, run):
    def blanked(sentence, style):
        return ["_" if word in ADJECTIVES[style] else word for word in sentence.split()]

    rows = read_csv(finished / "results/tiny/runs" / run / "outputs.tsv", "\t")
    for to, other in (("positive", "negative"), ("negative", "positive")):
        right = [
            blanked(row["output"], to) == blanked(row["source"], other) for row in rows if row["to"] == to
        ]
        assert sum(right) >= 0.75 * len(right) > 0


def test_scores_have_the_promised_columns_and_rows(finished):
    path = finished / "results/tiny/scores.csv"
    assert path.read_text().startswith(COLUMNS)
    rows = {(row["method"], row["direction"]): row for row in read_csv(path)}
    assert list(rows) == [
        (m, d) for m in ("copy", "controlgen", "dast") for d in ("both", "negative", "positive")
    ]
    copy, controlgen, dast = (rows[method, "both"] for method in ("copy", "controlgen", "dast"))
    assert [float(copy[name]) for name in ("s_acc", "self_bleu", "unchanged")] == [0, 100, 100]
    assert (controlgen["source"], controlgen["d_acc"], dast["source"], dast["fraction"]) == (
        "",
        "",
        "films",
        "0.5",
    )
    assert min(float(dast["s_acc"]), float(dast["d_acc"])) >= 90
    assert int(dast["train_sentences"]) == len(
        read_csv(finished / "results/tiny/subsets/meals_50pct_seed1.tsv")
    )


def test_a_run_records_what_it_read_and_started_from(finished):
    rows = {row["run"]: row for row in read_csv(finished / "results/tiny/scores.csv")}
    # 200 + 200 steps of 32 sentences, of which DAST takes half from the source.
    assert [rows[run]["target_sentences_read"] for run in (CONTROLGEN, DAST)] == ["12800", "6400"]
    assert (float(rows[DAST]["threshold"]), rows["copy_meals"]["threshold"]) == (90, "")
    controlgen, dast = (
        json.loads((finished / "results/tiny/runs" / run / "run.json").read_text())["shared_jobs"]
        for run in (CONTROLGEN, DAST)
    )
    assert len(set(dast.values())) == 3
    assert controlgen == {"target classifier": dast["target classifier"]}


def test_no_dev_or_test_sentence_reaches_training(finished):
    def sentences(*paths):
        rows = (row for path in paths for row in read_csv(finished / "results/tiny" / path, "\t"))
        return {re.sub("[^a-z]", "", row["text"].lower()) for row in rows}

    held_out = sentences("data/meals/dev.tsv", "data/meals/test.tsv")
    given = (finished / "my corpus/meals.train.positive.txt").read_text().lower().splitlines()
    assert held_out & {re.sub("[^a-z]", "", line) for line in given}
    training = sentences(
        "data/meals/train.tsv", "subsets/meals_50pct_seed1.tsv", "sources/films_meals/train.tsv"
    )
    assert training
    assert not held_out & training


def test_a_run_knows_only_the_words_of_its_own_data(finished):
    words = json.loads((finished / "results/tiny/runs" / CONTROLGEN / "model/model.json").read_text())[
        "words"
    ]
    assert set(NOUNS["meals"]) <= set(words)
    assert not set(NOUNS["films"]) & set(words)


def test_it_ends_by_printing_the_table_some_sentences_and_the_files(finished):
    printed = (finished / "printed.txt").read_text()
    assert (finished / "results/tiny/tables/main.md").read_text() in printed
    assert read_csv(finished / "results/tiny/runs" / DAST / "outputs.tsv", "\t")[0]["output"] in printed
    for name, start in (
        ("figures/main.png", b"\x89PNG"),
        ("figures/main.pdf", b"%PDF"),
        ("tables/main.tex", b"%"),
    ):
        assert f"results/tiny/{name}" in printed
        assert (finished / "results/tiny" / name).read_bytes().startswith(start)


def test_a_second_run_does_nothing(finished):
    assert "Nothing to be done" in snakemake(finished)


def test_snakemakes_report_gives_each_kind_of_figure_its_caption(finished, tmp_path):
    subjects = {
        "main.png": "share of the target's training data",
        "main_dial.png": "Style against content",
        "main_rewards.png": "Rewards and dev scores",
        "main_confidence.png": "Predicted success",
    }
    shutil.copytree(finished, tmp_path, dirs_exist_ok=True)
    figures = [f"results/tiny/figures/{name}" for name in subjects]
    run_here(tmp_path, *figures)
    snakemake(tmp_path, "all", *figures, "--report", "report.html")
    page = (tmp_path / "report.html").read_text()
    results, _ = json.JSONDecoder().raw_decode(page.rpartition("var results = ")[2])
    captions = {each["filename"]: " ".join(each["caption"].split()) for each in results.values()}
    for name, subject in subjects.items():
        assert subject in captions[name]
        assert ">main<" in captions[name]
        assert "system-message" not in captions[name]


def test_a_fresh_clone_rebuilds_the_table_from_the_reference_and_marks_what_is_missing(finished, tmp_path):
    first, clone = tmp_path / "first", tmp_path / "clone"
    shutil.copytree(finished, first)
    run_here(first, "reference", "--config", "train=false")
    kept = first / "results/reference/tiny"
    stored = " ".join(path.read_text(errors="ignore") for path in kept.rglob("*.*"))
    assert not any(
        row["text"] in stored for row in read_csv(first / "results/tiny/data/meals/test.tsv", "\t")
    )
    assert not list(kept.rglob("*.safetensors"))

    shutil.copytree(kept, clone / "results/reference/tiny")
    write_experiment(clone, fractions=[0.5, 1])
    assert planned(clone, "--config", "take_over=true")["train_run"] == 2
    run_here(clone, "--config", "take_over=true", "train=false")
    assert not list(clone.glob("results/tiny/runs/*/model"))
    before, after = (read_csv(folder / "results/tiny/scores.csv") for folder in (first, clone))
    assert [row | {"provenance": ""} for row in after] == [row | {"provenance": ""} for row in before]
    assert {row["provenance"] for row in after} == {"baseline", "taken-over"}
    table = (clone / "results/tiny/tables/main.md").read_text()
    assert (table.count("| missing"), table.count("| taken over")) == (2, 2)

    write_experiment(clone, overrides=[{"when": {"method": "dast"}, "set": {"style": {"weight": 9}}}])
    assert "its settings are not the configured ones" in snakemake(clone, "-n", "--config", "take_over=true")


def test_one_run_is_stored_without_any_score(finished, tmp_path):
    project = shutil.copytree(finished, tmp_path / "project")
    run_here(project, f"results/tiny/runs/{DAST}/stored")
    kept = project / "results/reference/tiny"
    assert [path.name for path in kept.glob("*/*")] == [DAST]
    written = [row["output"] for row in read_csv(project / "results/tiny/runs" / DAST / "outputs.tsv", "\t")]
    assert kept_outputs(kept / "runs" / DAST, Dataset(project / "results/tiny/data/meals")) == written


def test_the_papers_grid_is_planned_without_any_data(tmp_path):
    jobs = planned(tmp_path, "--config", "seeds=[1]", configfile=ROOT / "config/paper.yaml")
    assert (jobs["train_run"], jobs["align_published"], jobs["claims"]) == (20 * 4 * 6 + 18, 37 + 11, 1)


def test_a_single_output_needs_only_its_own_jobs(tmp_path):
    jobs = planned(
        tmp_path, "results/starter/runs/controlgen_products_25pct_seed1/outputs.tsv", configfile=None
    )
    rules = [
        "fetch_file",
        "prepare_data",
        "cut_subset",
        "style_judge",
        "target_classifier",
        "train_run",
        "transfer_test",
    ]
    assert jobs == dict.fromkeys(rules, 1)


def test_a_bad_setting_stops_the_workflow_before_any_job(tmp_path):
    assert "seed: unknown key" in snakemake(tmp_path, "--config", "seed=2", configfile=None, check=False)
    assert not (tmp_path / "results").exists()


def test_a_bad_corpus_stops_the_workflow_before_any_download(tmp_path):
    (tmp_path / "a.csv").write_text("text,label\nBad,no\nGood,yes\nFine,yes\n")
    (tmp_path / "my.yaml").write_text("corpora: {mine: {train: a.csv}}")
    assert "split of mine" in snakemake(tmp_path, configfile="my.yaml", check=False)
    assert not (tmp_path / "resources").exists()


def test_a_failed_job_ends_the_output_with_its_cause_and_its_log(tmp_path):
    write_experiment(tmp_path, fractions=[0.001])
    subset = "results/tiny/subsets/meals_0.1pct_seed1.tsv"
    cause, log = snakemake(tmp_path, subset, check=False).splitlines()[-2:]
    assert cause.startswith("A job failed: Fraction 0.001 of meals (1 sentences) has no")
    assert log == f"Its log is {tmp_path}/results/tiny/logs/subset/meals_0.1pct_seed1.log"


def test_a_name_and_studies_are_laid_over_the_starter_and_no_source_keeps_the_methods_that_need_none(
    tmp_path,
):
    (tmp_path / "my.yaml").write_text("{name: mine, studies: {extra: {title: Extra}}, sources: []}")
    printed = snakemake(tmp_path, "--dry-run", configfile="my.yaml")
    assert set(re.findall(r"results/mine/runs/([^/]+)/model", printed)) == {
        "controlgen_products_25pct_seed1",
        "controlgen_products_100pct_seed1",
    }
    assert "the default methods that need one are left out" in printed
