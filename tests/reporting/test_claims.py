import json
from functools import partial
from pathlib import Path

import pytest
from helpers import ROOT, load_experiment, read_csv, shipped

from restyle.planning.claims import claim_plan
from restyle.planning.jobs import Jobs
from restyle.planning.plans import ClaimPlan, Comparison, Contender
from restyle.planning.tables import load_printed
from restyle.reporting.claims import claim_table, objections
from restyle.reporting.report import read_grid
from restyle.settings import merge
from restyle.storage.files import write_record

REFERENCE = ROOT / "results/reference/cpu"
FAMILY = ("controlgen", "finetune", "dast-c", "dast")


def plan(name, **changes):
    return claim_plan(
        Jobs(load_experiment(shipped(name) | changes)), load_printed(ROOT / "config/printed.yaml")
    )


def printed_only():
    """The table of an experiment in which nothing has run or been scored."""
    planned = plan("cpu", train=False)
    for row in planned.rows:
        row.contenders[:] = [each.model_copy(update={"released": None}) for each in row.contenders]
    return claim_table(planned)


def test_the_cpu_experiment_bears_on_every_claim_and_the_starter_on_none():
    assert not [note for note in plan("cpu").notes if "left out" in note]
    assert plan("config").rows == []


def test_printed_differences_by_hand(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    values = printed_only().values
    assert set(values["verdict"]) == {"not run", "needs people"}
    printed = values.set_index(["claim", "data", "metric"])["printed"].to_dict()
    for key, difference in {
        ("DAST is the best of the eight methods", "Yelp 100%", "g_score"): 28.9 - 27.8,
        ("DAST beats DAST-C at 1%", "Amazon 1%", "hbleu"): 21.0 - 20.1,
        ("Domain vectors give the largest gain in domain accuracy", "Yelp 1%", "d_acc"): (97 - 83.9)
        - (97 - 91.4),
        ("On sentiment, MDS is the most fluent", "Yelp 100%, to positive", "perplexity"): 103.11 - 98.89,
        (
            "Transfer to informal is easier than to formal, for RLS",
            "All model-labelled Enron 100%, to informal",
            "strength",
        ): 0.982 - 0.601,
    }.items():
        assert printed[key] == pytest.approx(difference)


FAIR = {
    "run": {"method": "dast", "source": "imdb"},
    "provenance": "trained",
    "data": {},
    "train_sentences": 4440,
    "source_sentences": 64000,
    "target_sentences_read": 64000,
    "shared_jobs": {"warm start": "aa", "target classifier": "bb"},
    "hardware": {"processor": "AMD EPYC", "precision": "fp32"},
    "selection": {"reached_threshold": True},
    "settings": {"selection": {"threshold": 92}, "style": {"weight": "auto"}},
}
ALWAYS, HALF = [1] * 40, [1, 0] * 20


@pytest.fixture
def contender(tmp_path):
    def write(name, hits, changes=None, seeds=(1, 2)):
        """`changes` are made to the record of the last seed."""
        for seed in seeds:
            folder = tmp_path / f"{name}{seed}"
            write_record(folder / "run.json", "run", merge(FAIR, (seed == seeds[-1] and changes) or {}))
            rows = (f"{to},{100 * hit},{40 - 10 * hit}\n" for to, hit in zip("ab" * 20, hits, strict=True))
            (folder / "sentences.csv").write_text("to,s_acc,g_score\n" + "".join(rows))
        folders = {seed: str(tmp_path / f"{name}{seed}") for seed in seeds}
        return Contender(label=name, direction="both", folders=folders, printed=None)

    return write


def table(*contenders, lender=None, **details):
    row = Comparison(claim="c", where="w", metric="s_acc", contenders=list(contenders), **details)
    seeds = {"": [tuple(lender.folders.values())]} if lender else {}
    return claim_table(ClaimPlan(rows=[row], notes=[], seeds=seeds))


def test_each_verdict(contender):
    good, bad, near = contender("good", ALWAYS), contender("bad", HALF), contender("near", [0] + [1] * 39)
    cases = [
        [good, bad],
        [bad, good],
        [good, bad, near],
        [each.model_copy(update={"direction": "a"}) for each in (good, bad)],
    ]
    rows = [Comparison(claim="c", where="w", metric="s_acc", contenders=each) for each in cases]
    rows.append(Comparison(claim="c", where="w", metric="hbleu", contenders=[good, bad]))
    rows.append(Comparison(claim="c", where="w", metric="s_acc", contenders=[good, bad], reduced=True))
    assert [[row[4], row[6], *row[8:10]] for row in claim_table(ClaimPlan(rows=rows, notes=[])).cells] == [
        ["bad", "+50.0", "2 and 2", "holds"],
        ["good", "-50.0", "2 and 2", "reversed"],
        ["near", "+2.5", "2 and 2", "cannot be told"],
        ["bad", "+0.0", "2 and 2", "cannot be told"],
        ["–", "–", "–", "not measured"],
        ["bad", "+50.0", "2 and 2", "holds, at reduced scale"],
    ]


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"target_sentences_read": 768000}, "the runs read from 64,000 to 768,000 target sentences"),
        ({"target_sentences_read": None}, "not every run recorded"),
        ({"settings": {"selection": {"threshold": 80}}}, "the threshold differs (80 and 92)"),
        ({"settings": {"style": {"weight": 3}}}, "the style weight differs (fixed and steered)"),
        ({"settings": {"selection": {"check_every": 28350}}}, "the rule for the checkpoint differs"),
    ],
)
def test_an_unfair_comparison_is_not_tested_whichever_way_it_comes_out(contender, changes, reason):
    good, rival = contender("good", ALWAYS), contender("rival", HALF, changes)
    for pair, margin in (((good, rival), 50), ((rival, good), -50)):
        [row] = table(*pair).values.to_dict("records")
        assert (row["verdict"], row["ours"]) == ("not tested", pytest.approx(margin))
        assert reason in row["reason"]


@pytest.mark.parametrize(
    "changes",
    [
        {"train_sentences": 0, "target_sentences_read": 0},
        {"hardware": {"processor": "Intel Xeon", "precision": "bf16"}},
        {"shared_jobs": {"warm start": "cc"}},
    ],
    ids=["source only", "another processor", "a shared job trained again"],
)
def test_what_the_protocol_allows(contender, changes):
    pair = contender("good", ALWAYS), contender("rival", HALF, changes)
    assert list(table(*pair).values["verdict"]) == ["holds"]


def test_a_baseline_may_have_its_own_recipe_but_does_not_excuse_the_family():
    baseline = FAIR | {"run": {"method": "smae"}, "settings": {"selection": {"threshold": 75}}}
    systems = [("DAST", [FAIR]), ("SMAE", [baseline | {"target_sentences_read": None}])]
    assert objections(systems) == []
    longer = merge(FAIR, {"run": {"method": "controlgen"}, "target_sentences_read": 65000})
    assert objections([*systems, ("ControlGen", [longer])]) == [
        "the runs read from 64,000 to 65,000 target sentences"
    ]


def test_a_rival_with_one_seed_does_not_hide_the_other_seeds(contender):
    def with_seeds(name, *hits):
        each = [contender(name, own, seeds=(seed,)) for seed, own in enumerate(hits, 1)]
        return each[0].model_copy(update={"folders": each[0].folders | each[1].folders})

    ours, rival = with_seeds("ours", HALF, ALWAYS), with_seeds("rival", ALWAYS, HALF)
    (alone,) = table(ours, rival).cells
    (beside_a_baseline,) = table(ours, rival, contender("baseline", [0] * 40, seeds=(1,))).cells
    assert beside_a_baseline[:7] == alone[:7]
    assert [alone[6], *alone[8:10]] == ["+0.0", "2 and 2", "cannot be told"]


def test_a_missed_threshold_is_a_marked_result(contender):
    rival = contender("rival", HALF, {"selection": {"reached_threshold": False}})
    found = table(contender("good", ALWAYS), rival, data="Yelp 1%")
    assert (found.cells[0][9], found.cells[0][11]) == ("holds", "Below threshold: rival.")
    assert found.summary == ["c (w). It holds on Yelp 1% (a run is below its threshold)."]


@pytest.mark.parametrize(
    ("weights", "verdict", "reason"),
    [
        (("auto", "auto"), "not tested", "the style weight steers S-acc"),
        ((0.1, 1), "not tested", "the style weight differs (fixed at 0.1 and fixed at 1.0)"),
        ((1.5, 1.5), "holds", ""),
    ],
)
def test_s_acc_and_ablations_need_one_fixed_weight(contender, weights, verdict, reason):
    pair = [
        contender(name, hits, {"settings": {"style": {"weight": weight}}}, seeds=(1,))
        for name, hits, weight in zip(("good", "bad"), (ALWAYS, HALF), weights, strict=True)
    ]
    [row] = table(*pair, lender=contender("other", HALF), controlled=True).values.to_dict("records")
    assert (row["verdict"], row["ours"]) == (verdict, pytest.approx(50))
    assert reason in (row["reason"] or "")


def test_such_claims_take_the_runs_with_a_fixed_weight_where_the_experiment_has_them():
    rows = [row for row in plan("cpu").rows if row.metric]
    assert all(row.controlled for row in rows if row.metric == "s_acc" or row.where == "DAST, Table 6")
    for row in rows:
        if row.data == "Yelp 1%" and row.where != "DAST, Table 9":
            assert {"fixed" in each.label for each in row.contenders} == {row.controlled}, row.claim


def test_one_seed_borrows_from_the_other_systems_on_its_target(contender):
    pair = contender("good", ALWAYS, seeds=(1,)), contender("bad", HALF, seeds=(1,))
    assert table(*pair).cells[0][7:10] == ["no interval", "1 and 1", "cannot be told"]
    assert table(*pair, lender=contender("other", HALF)).cells[0][9] == "holds"
    lenders = plan("cpu").seeds["yelp"]
    assert tuple(f"results/cpu/runs/dast_imdb_yelp_1pct_seed{seed}" for seed in (1, 2, 3)) in lenders
    assert all("_yelp_" in folder for system in lenders for folder in system)


@pytest.mark.parametrize(("sentences", "verdict"), [(21_000, "not tested"), (100_000, "holds")])
def test_sources_must_have_about_the_papers_relative_sizes(contender, sentences, verdict):
    pair = contender("imdb", ALWAYS), contender("hotels", HALF, {"source_sentences": sentences}, seeds=(1,))
    sized = (
        each.model_copy(update={"paper_source_size": size})
        for each, size in zip(pair, (344_000, 572_000), strict=True)
    )
    assert list(table(*sized).values["verdict"]) == [verdict]


def test_a_verdict_at_the_papers_sizes_stands_beside_the_reduced_one(contender, tmp_path):
    good, bad = contender("good", ALWAYS), contender("bad", HALF)
    best = partial(Comparison, claim="A is best", where="Table 2", metric="s_acc")
    claim_table(ClaimPlan(rows=[best(data="Yelp 1%", contenders=[bad, good])], notes=[])).write(
        tmp_path / "full"
    )
    rows = [best(data=data, contenders=[good, bad], reduced=True) for data in ("Yelp 1%", "Yelp 5%")]
    found = claim_table(ClaimPlan(rows=rows, notes=[], full_size=str(tmp_path / "full.csv")))
    assert found.header[9:11] == ["Verdict", "At the papers' sizes"]
    assert [row[9:11] for row in found.cells] == [
        ["holds, at reduced scale", each] for each in ("reversed", "–")
    ]


def test_each_claim_has_a_line_in_plain_words_above_its_comparisons(contender, tmp_path):
    good, bad = contender("good", ALWAYS), contender("bad", HALF)
    best = partial(Comparison, claim="A is best", where="Table 2", metric="s_acc", reduced=True)
    rows = [
        best(data="Amazon 1%", contenders=[bad, good]),
        best(data="Yelp 1%", contenders=[good, bad]),
        best(data="Yelp 5%", contenders=[good, bad]),
        Comparison(claim="People like A", where="Table 3"),
    ]
    found = claim_table(ClaimPlan(rows=rows, notes=[]))
    assert found.summary == [
        "A is best (Table 2). It holds on Yelp 1%; Yelp 5%. It is reversed on Amazon 1%. "
        "This is at reduced scale.",
        "People like A (Table 3). Only people can judge it.",
    ]
    found.write(tmp_path / "claims")
    grid = read_grid("claims", tmp_path / "claims.json")
    assert (grid.summary, len(grid.rows), grid.notes) == (found.summary, 4, found.notes)


def test_another_corpus_tests_nothing_and_a_smaller_pool_is_a_reduced_scale(contender):
    [cells] = table(contender("good", ALWAYS), contender("bad", HALF), stand_ins=["Bible"]).cells
    assert (cells[9], cells[11]) == ("not tested", "The paper's corpus is replaced (Bible).")
    rows = [row for row in plan("cpu").rows if row.metric]
    for row in rows:
        replaced = "Enron" in row.data or "Bible" in row.data or "larger source" in row.claim
        assert (bool(row.stand_ins), row.reduced) == (replaced, True), row
    table_2 = [row for row in plan("paper", seeds=[1]).rows if row.where == "DAST, Table 2"]
    assert table_2
    assert not any(row.reduced or row.stand_ins for row in table_2)


def test_the_authors_outputs_get_the_same_comparison(contender):
    theirs = [contender(name, hits).folders[1] for name, hits in (("first", HALF), ("second", ALWAYS))]
    good, bad, unreleased = contender("good", ALWAYS), contender("bad", HALF), contender("other", ALWAYS)
    pair = (
        each.model_copy(update={"released": folder}) for each, folder in zip((good, bad), theirs, strict=True)
    )
    [row] = table(*pair, unreleased, lender=good).values.to_dict("records")
    assert (row["released_rival"], row["released"]) == ("bad", pytest.approx(-50))
    # A share of a half among 40 has a standard error of 7.9 points.
    assert (row["released_low"], row["released_high"]) == pytest.approx((-65.5, -34.5), abs=2.6)


def test_three_claims_disagree_with_their_own_tables(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [row for row in printed_only().cells if "does not support its text" in row[11]]
    assert {row[0] for row in rows} == {
        "DAST-C beats all baselines",
        "On sentiment, MDS has the strongest style",
        "On formality, RLS is best in content, style and fluency",
    }


def test_systems_on_different_test_sets_are_not_compared():
    groups = [
        {"methods": ["rls"], "targets": ["yelp-shen"]},
        {"methods": ["crossalign", "mds"], "targets": ["yelp"]},
    ]
    assert plan("cpu", overrides=[], studies={"main": {"title": "T", "groups": groups}}).rows == []


def test_no_committed_verdict_comes_from_runs_outside_the_protocol():
    """By the scores that the table was made from, and without the code that gave the verdicts."""
    scores = {row["run"]: row for row in read_csv(REFERENCE / "scores.csv")}
    tested = 0
    for comparison, row in zip(plan("cpu").rows, read_csv(REFERENCE / "tables/claims.csv"), strict=True):
        assert (comparison.where, comparison.data) == (row["where"], row["data"])
        if row["verdict"] in ("holds", "reversed", "cannot be told"):
            names = [Path(folder).name for each in comparison.contenders for folder in each.folders.values()]
            family = [scores[name] for name in names if name in scores and scores[name]["method"] in FAMILY]
            assert len({run["threshold"] for run in family}) <= 1, row["claim"]
            read = {run["target_sentences_read"] for run in family if "source-only" not in run["variant"]}
            assert len(read) <= 1 and "" not in read, row["claim"]
            assert not comparison.stand_ins
            tested += 1
    assert tested


def test_the_stored_runs_of_the_configured_recipe_read_equally_much_at_every_fraction(monkeypatch):
    monkeypatch.chdir(ROOT)
    jobs = Jobs(load_experiment(shipped("cpu") | {"take_over": True, "train": False}))
    runs = [jobs.rows[name] for name in jobs.named("take-over")]
    read = {
        json.loads((REFERENCE / "runs" / run.name / "run.json").read_text())["target_sentences_read"]
        for run in runs
        if run.method in FAMILY and run.target == "yelp" and not run.variant
    }
    assert read == {512_000}
