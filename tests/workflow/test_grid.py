"""The grid of `paper.yaml` on the generated corpus, with the claims and the rating sheets."""

import random

import pytest
from grammar import ADJECTIVES, STYLES, sentence, write_experiment
from helpers import read_csv, run_here, shipped, snakemake

TWO = {"steps": 2}
DETECTING = {"classifier": TWO, "neutraliser": TWO, "cycle": TWO}
BRIEF = {"reconstruction": TWO, "style": TWO, "crossalign": TWO | {"head_start": 2}, "mds": TWO}
BRIEF |= {"rls": dict.fromkeys(["generator", "discriminator", "language_model", "reinforce"], TWO)}
BRIEF |= {"cyclerl": TWO | DETECTING, "smae": TWO}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """The claims name their corpora, so the generated ones take two of those names."""
    folder, paper, rng = tmp_path_factory.mktemp("grid"), shipped("paper"), random.Random(0)
    meals, films = write_experiment(folder)["datasets"].values()
    pairs = [sentence(rng, "films", "negative") for _ in range(600)]
    for part, lines in zip(films["pools"]["all"]["parts"], zip(*pairs, strict=True), strict=True):
        part["path"] = str(path := folder / f"pairs.{part['style']}")
        path.write_text("\n".join(lines))
    films["pools"]["all"]["parallel"] = True
    write_experiment(
        folder,
        methods=paper["methods"],
        sources=["imdb"],
        targets=["amazon"],
        fractions=[0.004, 1],
        datasets={"amazon": meals, "imdb": films},
        data={"imdb": {"pool": "all"}},
        studies={"grid": paper["studies"]["grid"] | {"sources": None, "targets": None, "samples": 1}},
        surveys={
            "tiny": {"title": "T", "kind": "preference", "system": {"method": "smae"}, "against": ["human"]}
        },
        overrides=[
            {"when": {}, "set": BRIEF},
            {"when": {"fraction": 0.004}, "set": {"delete_retrieve": TWO}},
            {"when": {"fraction": 0.004}, "set": {"vocabulary": {"min_count": 2}}},
            {"when": {"fraction": 0.004, "method": "crossalign"}, "set": {"vocabulary": {"min_count": 5}}},
            {"when": {"method": "dast-c"}, "set": {"pair_weight": 1}},
        ],
        variant_settings=paper["variant_settings"],
    )
    run_here(folder, "all", "sheets")
    return folder / "results/tiny"


def test_every_method_and_ablation_runs_even_on_five_sentences(results):
    rows = [row for row in read_csv(results / "tables/grid.csv") if row["method"] != "copy"]
    assert (len(rows), {row["runs"] for row in rows}) == (2 * 20, {"1"})
    sizes = {row["variant"]: row["train_sentences"] for row in rows if row["fraction"] == "0.004"}
    assert (sizes[""], sizes["source-only"]) == ("5", "0")
    assert "pairs" in read_csv(results / "runs/dast-c_imdb_amazon_100pct_seed1/history.tsv", "\t")[0]
    assert (results / "figures/grid.png").is_file()


def test_a_run_on_one_domain_knows_no_word_of_the_other(results):
    for variant, known, unknown in (("source", "plot", "soup"), ("target", "soup", "plot")):
        model = (
            results / f"runs/finetune+{variant}-only_imdb_amazon_100pct_seed1/model/model.json"
        ).read_text()
        assert (f'"{known}"' in model, f'"{unknown}"' in model) == (True, False)


def test_delete_retrieve_writes_the_wanted_adjective_and_keeps_most_words(results):
    folder = results / "runs/delete-retrieve_amazon_100pct_seed1"
    rows = read_csv(folder / "outputs.tsv", "\t")
    right = [row for row in rows if set(row["output"].split()) & set(ADJECTIVES[row["to"]])]
    assert len(right) > 0.8 * len(rows)
    assert float(read_csv(folder / "scores.csv")[0]["self_bleu"]) > 30


def test_a_claims_difference_is_that_of_the_table(results):
    scores = {
        row["method"]: row
        for row in read_csv(results / "tables/grid.csv")
        if row["fraction"] == "1.0" and not row["variant"]
    }
    claim = read_csv(results / "tables/claims.csv")[0]
    best = float(scores["delete-retrieve"]["g_score"])
    assert float(claim["ours"]) == pytest.approx(float(scores["dast"]["g_score"]) - best, abs=1e-3)
    assert (claim["data"], claim["printed"], claim["verdict"]) == ("Meals 100%", "0.1", "not tested")
    assert "the runs read from" in claim["reason"]


def test_corpus_sizes_samples_and_sheets(results):
    meals, films = read_csv(results / "tables/judges_corpora.csv")
    assert (meals["test"], meals["pairs"], int(films["pairs"]) > 500) == ("80", "0", True)
    samples = read_csv(results / "samples/grid.csv")
    assert [(row["to"], len(row["changed"].split())) for row in samples if row["system"] == "Human"] == [
        (to, 1) for to in STYLES
    ]
    assert len(read_csv(results.parents[1] / "surveys/tiny/tiny/sheets/rater3.csv")) == 80
    assert "holds no ratings" in snakemake(results.parents[1], "ratings", check=False)
