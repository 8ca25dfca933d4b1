"""paper.yaml's studies of formality, on a made-up folder in GYAFC's layout and on made-up mail."""

import pytest
import yaml
from grammar import CLASSIFIER, TRAINING, optimiser
from helpers import read_csv, run_here, shipped
from mail import sentences, write_mail

from restyle.settings import merge

SHORT = {"steps": 30, "batch_size": 32, "optimiser": optimiser(0.02)}
OTHER = {"informal": "formal", "formal": "informal"}


def write_gyafc(folder):
    articles = {"Family_Relationships": "my", "Entertainment_Music": "your"}
    files = {
        f"{topic}/train/{style}": sentences(style, articles[topic]) for topic in articles for style in OTHER
    }
    for style, other in OTHER.items():
        files[f"Family_Relationships/tune/{style}"] = sentences(style, "his")[:20]
        files[f"Family_Relationships/test/{style}"] = sentences(style, "her")[:10]
        files |= {f"Family_Relationships/test/{other}.ref{n}": sentences(other, "her")[:10] for n in range(4)}
    for name, lines in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("".join(f"{line.capitalize()}\n" for line in lines))


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder, paper = tmp_path_factory.mktemp("formality"), shipped("paper")
    write_gyafc(folder / "GYAFC Corpus")
    studies = {name: paper["studies"][name] for name in ("formality", "rls", "rls-evaluator")}
    config = {
        "name": "tiny",
        "seeds": [1],
        "device": "cpu",
        "studies": studies,
        "exclude": [{"target": "yelp-shen"}],
        "stand_ins": paper["stand_ins"],
        "folders": {"gyafc": str(folder / "GYAFC Corpus")},
        "datasets": write_mail(folder) | {"gyafc-all": {"dev": 20, "test": 20}},
        "judges": {
            "style": CLASSIFIER,
            "domain": CLASSIFIER,
            "content": {"size": 8},
            "strength": {"embedding_size": 8, "size": 8, **SHORT},
            "fluency": {"size": 8, **SHORT},
        },
        "training": merge(
            TRAINING, {key: {"steps": 60} for key in ("warm_start", "reconstruction", "style")}
        ),
        # The authors' recipe for RLS, and the loss on GYAFC's pairs.
        "overrides": [
            each
            for each in paper["overrides"]
            if each["when"] == {"method": "rls"} or "pair_weight" in each["set"]
        ],
    }
    (folder / "tiny.yaml").write_text(yaml.safe_dump(config))
    run_here(folder, *studies)
    return folder / "results/tiny"


def test_table_7_adapts_from_gyafc_to_model_labelled_mail(results):
    rows = read_csv(results / "tables/formality.csv")
    assert [(row["method"], row["source"], row["target"], row["direction"]) for row in rows] == [
        (method, "" if method in ("copy", "controlgen") else "gyafc-all", "enron-open", "formal")
        for method in ("copy", "controlgen", "finetune", "dast-c", "dast")
    ]
    copy, *_, dast = ([float(row[name]) for name in ("s_acc", "s_acc_people")] for row in rows)
    assert copy == [0, 0]
    assert min(dast) > 50
    table = (results / "tables/formality.md").read_text()
    assert "Model-labelled Enron takes the place of Enron" in table
    assert "takes the place of GYAFC" not in table


def test_the_second_s_acc_is_from_the_judge_of_peoples_labels(results):
    [row, *_] = read_csv(results / "runs/copy_enron-open/scores.csv")
    judges = dict(part.split(":") for part in row["signature"].split("|"))
    assert judges["people"] != judges["style-judge"]
    assert (results / "judges/style_rated-all/judge.json").is_file()


@pytest.mark.parametrize(("study", "metric"), [("rls", "strength"), ("rls-evaluator", "evaluator_style")])
def test_the_rls_papers_tables_have_both_directions_of_gyafc(results, study, metric):
    rows = read_csv(results / f"tables/{study}.csv")
    scores = {(row["target"], row["direction"], row["method"]): float(row[metric]) for row in rows}
    assert list(scores) == [
        ("gyafc", to, each) for to in OTHER for each in ("copy", "crossalign", "mds", "rls")
    ]
    for to in OTHER:
        assert scores["gyafc", to, "rls"] > 0.7 > 0.3 > scores["gyafc", to, "copy"]
