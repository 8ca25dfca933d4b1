import pytest
from helpers import ROOT, load_experiment, shipped

from restyle.config.plans import ClaimPlan, Comparison, Contender
from restyle.planning.claims import claim_plan
from restyle.planning.jobs import Jobs
from restyle.planning.plans import load_printed
from restyle.reporting.claims import claim_table


def plan(name, **changes):
    return claim_plan(
        Jobs(load_experiment(shipped(name) | changes)), load_printed(ROOT / "config/printed.yaml")
    )


def test_the_cpu_experiment_bears_on_every_claim_and_the_starter_on_none():
    assert not [note for note in plan("cpu").notes if "left out" in note]
    assert plan("config").rows == []


def test_printed_differences_by_hand(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    values = claim_table(plan("cpu", train=False)).values
    assert set(values["verdict"]) == {"not run", "needs people"}
    printed = values.set_index(["claim", "data", "metric"])["printed"].to_dict()
    for key, difference in {
        ("DAST is the best of the eight methods", "Yelp 100%", "g_score"): 28.9 - 27.8,
        ("DAST beats DAST-C at 1%", "Amazon 1%", "hbleu"): 21.0 - 20.1,
        ("Domain vectors give the largest gain in domain accuracy", "Yelp 1%", "d_acc"): (97 - 83.9)
        - (97 - 91.4),
        ("On sentiment, MDS is the most fluent", "Yelp 100%, to positive", "perplexity"): 103.11 - 98.89,
        ("The same, for RLS", "Formality stand-in 100%, to informal", "strength"): 0.982 - 0.601,
    }.items():
        assert printed[key] == pytest.approx(difference)


def test_each_verdict(tmp_path):
    def contender(name, hits, direction="both"):
        (tmp_path / name).mkdir(exist_ok=True)
        rows = (f"{to},{100 * hit}\n" for to, hit in zip("ab" * 20, hits, strict=True))
        (tmp_path / name / "sentences.csv").write_text("to,s_acc\n" + "".join(rows))
        return Contender(label=name, direction=direction, folders={1: str(tmp_path / name)}, printed=None)

    good, bad, near = (
        contender(*each) for each in (("good", [1] * 40), ("bad", [1, 0] * 20), ("near", [0] + [1] * 39))
    )
    cases = [
        [good, bad],
        [bad, good],
        [good, bad, near],
        [each.model_copy(update={"direction": "a"}) for each in (good, bad)],
    ]
    rows = [Comparison(claim="c", where="w", metric="s_acc", contenders=each) for each in cases]
    rows.append(Comparison(claim="c", where="w", metric="hbleu", contenders=[good, bad]))
    assert [[row[4], row[6], *row[8:]] for row in claim_table(ClaimPlan(rows=rows, notes=[])).cells] == [
        ["bad", "+50.0", "sentences", "holds"],
        ["good", "-50.0", "sentences", "reversed"],
        ["near", "+2.5", "sentences", "cannot be told"],
        ["bad", "+0.0", "sentences", "cannot be told"],
        ["–", "–", "–", "not measured"],
    ]


def test_systems_on_different_test_sets_are_not_compared():
    groups = [
        {"methods": ["rls"], "targets": ["yelp-shen"]},
        {"methods": ["crossalign", "mds"], "targets": ["yelp"]},
    ]
    assert plan("cpu", overrides=[], studies={"main": {"title": "T", "groups": groups}}).rows == []
