import json
import random
import re
from argparse import Namespace

import numpy as np
import pytest
from cli.comparing import compare, write
from grammar import STYLES, sentence, write_experiment
from helpers import compile_latex, load_experiment, shipped
from platformdirs import user_cache_path
from sacrebleu import BLEU
from sacrebleu.significance import PairedTest
from scipy import stats

import restyle
from restyle import RestyleError
from restyle.data.corpus import Sentence
from restyle.toolkit.api import compare as field
from restyle.toolkit.api import shipped_test_set as cache
from restyle.toolkit.api.comparison_table import papers_of
from restyle.toolkit.api.score import Lines
from restyle.toolkit.api.systems import in_test_order

PUBLISHED = ["lewis", "controlgen", "chatgpt", "unheard-of", "tsst", "dast"]


@pytest.fixture
def own(tmp_path):
    """Two systems that are right about equally often, a poor one, and the options for their test set."""
    rng = random.Random(0)
    pairs = [sentence(rng, "meals", "negative") for _ in range(200)]
    systems = [
        write(tmp_path / name, [pair[rng.random() < share] for pair in pairs])
        for name, share in (("my_50%.txt", 0.6), ("near.txt", 0.64), ("poor.txt", 0.2))
    ]
    sources, references = (
        write(tmp_path / name, lines) for name, lines in zip("sr", zip(*pairs, strict=True), strict=True)
    )
    return Namespace(
        systems=systems, references=references, options=["--sources", sources, "--references", references]
    )


def test_bleu_its_interval_and_its_p_values_are_sacrebleus(own):
    rows, _ = compare(*own.systems, *own.options, "--json")
    assert [row["system"] for row in rows] == [*map(str, own.systems), "copy"]
    named = [(path.name, path.read_text().splitlines()) for path in own.systems]
    bleu = BLEU(tokenize="none", force=True, references=[own.references.read_text().splitlines()])
    theirs = PairedTest(named, {"BLEU": bleu}, None, test_type="bs", n_samples=1000)()[1]["BLEU"]
    for row, result in zip(rows, theirs, strict=False):
        assert row["hbleu"] == pytest.approx(result.score)
        assert (row["hbleu_high"] - row["hbleu_low"]) / 2 == pytest.approx(result.ci, rel=0.12)
        assert row["hbleu_p"] == pytest.approx(result.p_value, abs=0.035)
    assert rows[1]["hbleu_p"] > 0.05 > rows[2]["hbleu_p"]


def test_identical_outputs_never_differ(own):
    rows, _ = compare(own.systems[0], own.systems[0], *own.options, "--json")
    assert {value for key, value in rows[1].items() if key.endswith("_p")} == {1, None}


def test_a_table_and_a_text_file_can_be_compared(own, tmp_path):
    lines = own.systems[0].read_text().splitlines()
    table = write(tmp_path / "a.jsonl", (json.dumps({"to": "positive", "out": line}) for line in lines))
    rows, _ = compare(own.systems[0], table, *own.options, "--column", "out", "--metric", "hbleu", "--json")
    assert rows[0]["hbleu"] == rows[1]["hbleu"]


def test_shuffled_lines_are_placed_although_a_source_differs_slightly():
    test = [Sentence("negative", f"the {thing} was bad .") for thing in ("soup", "tea", "rye bread", "cake")]
    right = [each.text.replace("bad", "good") for each in test]
    lines = [f"{each.text.replace('rye', '<unk>')}\t{line}" for each, line in zip(test, right, strict=True)]
    said = []
    assert in_test_order(Lines("out", lines[::-1]), test, None, said.append).lines == right
    assert "out, line 2: its source differs slightly" in said[-1]


def test_latex_has_a_label_the_best_in_bold_a_mark_and_the_users_names_as_text(own):
    table, _ = compare(*own.systems, *own.options, "--latex", "--metric", "hbleu")
    rows = [line for line in table.splitlines() if r"$\pm$" in line and line.endswith(r"\\")]
    assert r"\label{tab:comparison}" in table
    assert r"my\_50\%.txt" in rows[0]
    assert sum(r"\textbf" in row for row in rows) == 1
    assert ["{*}" in row for row in rows] == [False, False, True, True]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "Give either --test-set"),
        (["--test-set", "yelp", "--sources", "x"], "Give either --test-set"),
        (["--sources", "x", "--with", "tsst"], "Give either --test-set"),
        (["--test-set", "jelp"], "'jelp' is not one of yelp, amazon"),
        (["--test-set", "yelp", "--metric", "blue"], "'blue' is not one of s_acc"),
    ],
)
def test_a_wrong_option_is_explained(own, options, message):
    with pytest.raises(RestyleError, match=message):
        compare(own.systems[0], *options)


@pytest.fixture
def seeded(tmp_path):
    """Three seeds of three systems. Those of the second scatter around a mean that is below the first's."""
    rng = random.Random(0)
    sources, right = zip(*(sentence(rng, "meals", "negative") for _ in range(300)), strict=True)
    outputs = [right[:count] + sources[count:] for count in (200, 210, 220, 110, 170, 230, 10, 20, 30)]
    files = [write(tmp_path / f"{place}.txt", lines) for place, lines in enumerate(outputs)]
    options = ["--sources", write(tmp_path / "s", sources), "--references", write(tmp_path / "r", right)]
    return Namespace(outputs=outputs, sources=sources, right=right, files=files, options=options)


def test_seeds_make_one_record_whose_test_covers_their_scatter(seeded):
    rows, _ = compare(*seeded.files, *seeded.options, "--seeds", 3, "--name", "A", "B", "C", "--json")
    assert [row["label"] for row in rows] == ["A", "B", "C", "Copy of the input"]
    assert [row["seeds"] for row in rows] == [3, 3, 3, 1]
    bleu = BLEU(tokenize="none", force=True, references=[seeded.right])
    first, second, _ = np.reshape([bleu.corpus_score(each, None).score for each in seeded.outputs], (3, 3))
    assert (rows[1]["hbleu"], rows[1]["hbleu_sd"]) == pytest.approx((second.mean(), second.std(ddof=1)))
    # These seeds scatter far more than the sentences do, so Student's t is nearly all of it.
    wanted = stats.ttest_1samp(second, 0).confidence_interval()
    assert (rows[1]["hbleu_low"], rows[1]["hbleu_high"]) == pytest.approx(wanted, abs=1)
    assert rows[1]["hbleu_p"] == pytest.approx(stats.ttest_ind(first, second).pvalue, abs=0.03)
    assert rows[1]["hbleu_p"] > 0.05 > max(rows[2]["hbleu_p"], rows[3]["hbleu_p"])
    assert compare(seeded.files[0], seeded.files[3], *seeded.options, "--json")[0][1]["hbleu_p"] < 0.01

    listed = restyle.compare(seeded.outputs, seeded.sources, [seeded.right], seeds=3, names=["A", "B", "C"])
    assert [row | {"system": ""} for row in listed] == [row | {"system": ""} for row in rows]


def test_a_table_of_seeds_counts_them_and_compiles(seeded, tmp_path):
    arguments = [*seeded.files, *seeded.options, "--seeds", 3, "--name", "{A}", "B", "C", "--metric", "hbleu"]
    table, _ = compare(*arguments)
    assert re.findall(r"  ([3–])  .* ± [\d.]+(\*?)", table) == [("3", ""), ("3", ""), ("3", "*"), ("–", "*")]
    assert "* Differs from {A} beyond the noise of test sentences and seeds" in table
    assert "Error" not in compile_latex(tmp_path, compare(*arguments, "--latex")[0])


def test_a_seed_that_is_given_twice_is_noticed_and_never_differs_from_itself(seeded):
    rows, said = compare(*[seeded.files[0]] * 4, *seeded.options, "--seeds", 2, "--json")
    assert {value for key, value in rows[1].items() if key.endswith("_p")} == {1, None}
    assert said.count("0.txt have the same scores") == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"seeds": 2}, "--seeds 2: 9 files cannot be cut into systems of 2 seeds"),
        ({"seeds": 0}, "--seeds 0"),
        ({"seeds": 3, "names": ["A", "B"]}, "--name has 2 labels for 3 systems"),
        ({"outputs": []}, "outputs must be a list"),
        ({"outputs": ["a sentence " * 99]}, r"outputs\[0\] must be a list of texts or a run's folder"),
        ({"outputs": [["one"]]}, r"outputs\[0\] has 1 strings, but sources has 300"),
    ],
)
def test_a_wrong_argument_in_python_is_explained(seeded, arguments, message):
    with pytest.raises(RestyleError, match=message):
        restyle.compare(**{"outputs": seeded.outputs, "sources": seeded.sources} | arguments)


@pytest.fixture(scope="module")
def known(tmp_path_factory):
    """The generated corpus as a shipped test set, with its sources and its right rewrites."""
    folder = tmp_path_factory.mktemp("known")
    config = write_experiment(folder)
    meals = config["datasets"]["meals"]
    meals["all_references"] = [each | {"number": n} for n in (0, 1) for each in meals["references"]]
    meals["published"] = [
        {"method": "human", "label": "Human", "is_reference": True, "parts": meals["references"]}
    ]
    # In this order, each copies more of its sentences.
    for place, name in enumerate(PUBLISHED):
        parts = []
        for style in STYLES:
            given, wanted = (
                (folder / f"my corpus/meals.{split}.{style}.txt").read_text().splitlines()
                for split in ("test", "references")
            )
            path = write(folder / f"{name}.{style}", given[: 5 * place] + wanted[5 * place :])
            parts.insert(0, {"path": str(path), "style": style})
        fraction = 0.5 if name == "dast" else 1
        meals["published"].insert(1, {"method": name, "label": name, "parts": parts, "fraction": fraction})
    sources, right = (
        [
            line
            for style in STYLES
            for line in (folder / f"my corpus/meals.{split}.{style}.txt").read_text().splitlines()
        ]
        for split in ("test", "references")
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(folder / "cache"))
        patch.setattr(field, "shipped_experiment", lambda: load_experiment(config))
        yield sources, right


def test_the_order_is_found_or_told_and_the_judge_is_trained_once(known, tmp_path, monkeypatch):
    sources, right = known
    beside = [f"{source}\t{rewrite}" for source, rewrite in zip(sources, right, strict=True)]
    files = {"plain": right, "swapped": right[40:] + right[:40], "beside": sorted(beside)}
    paths = [write(tmp_path / name, lines) for name, lines in files.items()]
    rows, said = compare(*paths, "--test-set", "meals", "--json")
    assert [row["system"] for row in rows[3:5]] == ["copy", "published:human"]
    assert [(row["hbleu"], row["s_acc"]) for row in rows[:3]] == [(100, 100)] * 3
    assert (rows[3]["s_acc"], rows[3]["self_bleu"]) == (0, 100)
    assert "swapped starts with the rewrites of the positive sentences" in said

    monkeypatch.setattr(cache, "train_text_cnn", lambda *_: pytest.fail("The judge was trained again."))
    cache.train_text_cnn.__module__ = "restyle.metrics.classifier_judge"
    assert compare(*paths, "--test-set", "meals", "--json")[0] == rows
    assert compare(paths[0], "--test-set", "meals", "--first", "positive", "--json")[0][0]["s_acc"] == 0


def labels_in(table):
    return [line.split("  ")[0] for line in table.split("\n\n")[1].splitlines()[2:]]


def test_the_table_has_the_best_few_unless_others_are_chosen(known, tmp_path):
    mine = [write(tmp_path / "mine", known[1]), "--name", "Ours", "--test-set", "meals"]
    table, _ = compare(*mine)
    assert labels_in(table) == [
        "Ours",
        "Copy of the input",
        "Human, released (Li et al. 2018)",
        "lewis, released (Reid and Zhong 2021)",
        "controlgen, released (Hu et al. 2017; Li et al. 2019)",
        "chatgpt, released (Xie et al. 2025)",
        "unheard-of, released",
    ]
    assert "* Differs from Ours in" in table
    assert len(labels_in(compare(*mine, "--with", "all")[0])) == len(compare(*mine, "--json")[0]) == 8
    rows, _ = compare(*mine, "--with", "dast@50%", "published:tsst", "tsst", "--json")
    assert [(row["system"], row["citation"]) for row in rows[1:]] == [
        ("copy", None),
        ("published:dast@50%", "Li et al. 2019"),
        ("published:tsst", "Xiao et al. 2021"),
    ]
    with pytest.raises(RestyleError, match=r"'tst' is not one of all, copy, published:human, .*lewis"):
        compare(*mine, "--with", "tst")


def test_the_latex_compiles_with_its_citations(known, tmp_path):
    name = r"50% of $5 & {my_\input} #1 ~^" + "\u03bb"
    table, _ = compare(write(tmp_path / "mine", known[1]), "--name", name, "--test-set", "meals", "--latex")
    ending = r"\bibliographystyle{plain}\bibliography{restyle-systems}"
    log = compile_latex(tmp_path, table + table.replace("tab:meals", "tab:again") + ending, bibtex=True)
    assert "undefined" not in log
    cited = re.findall(r"bibitem\{restyle:(\w+)", (tmp_path / "paper.bbl").read_text())
    assert sorted(cited) == ["hu2017", "li2018", "li2019", "reid2021", "tstbench"]


def test_every_released_system_has_a_citation():
    datasets = load_experiment(shipped("cpu")).datasets.values()
    methods = {release.method for dataset in datasets for release in dataset.published}
    assert {"cbd", "lewis", "style-transformer"} <= methods
    assert [method for method in methods if not papers_of(f"published:{method}")] == []


def test_tstbench_is_cited_as_its_article():
    [paper] = papers_of("published:chatgpt")
    assert paper.in_words() == "Xie et al. 2025"
    assert re.match(r"(?s)@article.*journal = \{Entropy\}.*10\.3390/e27060575", paper.as_bibtex())


def test_half_a_test_set_is_refused_with_its_sizes(known, tmp_path):
    with pytest.raises(
        RestyleError, match=r"half has 40 lines for 80 test sentences \(40 negative and then 40"
    ):
        compare(write(tmp_path / "half", known[1][:40]), "--test-set", "meals")


def test_a_damaged_cache_is_made_anew(known, tmp_path):
    mine = write(tmp_path / "mine", known[1])
    rows, _ = compare(mine, "--test-set", "meals", "--json")
    root = user_cache_path("restyle")
    for path in [*root.glob("*/meals/test.tsv"), *root.glob("*/judge_*/weights.safetensors")]:
        path.write_bytes(path.read_bytes()[:-40])
    for place, path in enumerate(sorted(root.glob("scores/*"))):
        path.write_text(path.read_text().replace("100.0", "1.0") if place % 2 else "[")
    again, said = compare(mine, "--test-set", "meals", "--json")
    assert (again, said.count("is damaged, and is made anew")) == (rows, 2)


def test_a_cache_that_cannot_be_written_is_named(known, tmp_path, monkeypatch):
    mine = write(tmp_path / "mine", known[1])
    monkeypatch.setenv("XDG_CACHE_HOME", str(mine))
    with pytest.raises(RestyleError, match=r"Cannot write the cache .*mine/restyle.* set XDG_CACHE_HOME"):
        compare(mine, "--test-set", "meals")
