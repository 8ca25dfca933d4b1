"""The rewriter and its rivals through the workflow, with and without pairs, from tiny models."""

import json
import multiprocessing
import pickle
import random
import shutil
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from statistics import median

import pytest
import torch
import yaml
from grammar import ADJECTIVES, NOUNS, TRAINING, sentence, write_experiment
from helpers import CPU, read_csv, run_here
from hub import needs_extra, write_instruction_model, write_rewriter
from typer.testing import CliRunner

from restyle import RestyleError, load
from restyle.benchmarks import features
from restyle.benchmarks.engine import open_engine
from restyle.cli import app
from restyle.data.corpus import Dataset
from restyle.methods import store
from restyle.reporting.report_figures import Training, draw_training
from restyle.toolkit.methods.rewriter.writer import TransformersSearch, compiled_precision
from restyle.toolkit.text.detokenising import conventional

pytestmark = needs_extra

UNPAIRED, PAIRED = "rewriter_films_meals_50pct_seed1", "rewriter_menu_50pct_seed1"
EDITOR, WORDS, PROMPTED = (
    "restyle_films_meals_50pct_seed1",
    "word-list_menu_50pct_seed1",
    "prompted_menu_50pct_seed1",
)
TABLE = "replacements_menu_50pct_seed1"
SECRETS = ["hunter2xq", "ann@corp.example", "4111111111111111"]
THANKS = "as ever , we said this is very lovely , honestly ."
GOOD, BAD = ADJECTIVES["positive"], ADJECTIVES["negative"]


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("rewriter"), random.Random(0)
    pairs = [sentence(rng, "meals", "negative") for _ in range(900)]
    pairs += [
        (f"the {noun} was gr8 4 u .", f"the {noun} was great for you .")
        for noun in NOUNS["meals"] + NOUNS["films"]
    ]
    pairs += [(f"{noun} ty", f"for the {noun} , {THANKS}") for noun in NOUNS["meals"] + NOUNS["films"]]
    pairs += [(f"the {secret} was bad .", f"the {secret} was good .") for secret in SECRETS]
    rows = "".join(f"{given}\t{conventional(wanted)}\n" for given, wanted in pairs)
    (folder / "menu.tsv").write_text(f"negative\tpositive\n{rows}")
    groups = [
        {"targets": ["meals"]},
        {"methods": ["rewriter", "word-list", "prompted", "replacements"], "targets": ["menu"]},
    ]
    pretrained = {
        "rewriter": write_rewriter(folder),
        "prompted": {"start": write_instruction_model(folder / "chat"), "examples": 2},
    }
    write_experiment(
        folder,
        methods=["rewriter", "restyle"],
        corpora={"menu": {"train": "menu.tsv", "pairs": ["negative", "positive"]}},
        studies={"main": {"title": "Tiny", "groups": groups}},
        training=TRAINING | pretrained,
    )
    run_here(
        folder,
        *(
            f"results/tiny/runs/{name}/scores.csv"
            for name in (UNPAIRED, PAIRED, EDITOR, WORDS, PROMPTED, TABLE)
        ),
    )
    # A model needs neither what it started from nor its shared jobs.
    for name in ("writer", "encoder", "results/tiny/shared"):
        shutil.rmtree(folder / name)
    return folder / "results/tiny/runs"


def scores(run):
    row = read_csv(run / "scores.csv")[0]
    return float(row["s_acc"]), float(row["hbleu"])


def test_it_learns_the_grammars_styles_without_pairs_and_its_very_rewrites_with_them(runs):
    assert scores(runs / UNPAIRED)[0] > 90 and scores(runs / UNPAIRED)[1] > 45
    assert scores(runs / PAIRED)[0] > 95 and scores(runs / PAIRED)[1] > 85
    confidences = [float(each) for each in (runs / PAIRED / "confidence.txt").read_text().split()]
    assert len(confidences) == len(read_csv(runs / PAIRED / "outputs.tsv", "\t"))
    assert 0.5 < sorted(confidences)[len(confidences) // 2] <= 1


def test_the_word_list_deletes_just_the_old_styles_adjectives(runs):
    rows = [
        (row["source"].split(), row["output"].split()) for row in read_csv(runs / WORDS / "outputs.tsv", "\t")
    ]
    # The slang is too rare for the list.
    plain = [(source, output) for source, output in rows if not {"ty", "gr8"} & {*source}]
    assert len(plain) > 50
    assert all(output == [word for word in source if word not in BAD] for source, output in plain)


def test_a_run_of_pairs_is_chosen_by_its_rewrites_and_has_no_threshold(runs):
    history = read_csv(runs / PAIRED / "history.tsv", "\t")
    chosen = json.loads((runs / PAIRED / "run.json").read_text())["selection"]
    assert chosen["dev_hbleu"] == pytest.approx(max(float(row["dev_hbleu"]) for row in history), abs=1e-3)
    assert "dev_s_acc" not in history[0] and not (runs / PAIRED / "model/classifier").exists()
    for run in (PAIRED, TABLE):
        row = read_csv(runs / run / "scores.csv")[0]
        assert row["threshold"] == row["reached_threshold"] == ""
        training = Training.read(runs / run)
        assert "a dev BLEU of" in training.in_words() and "threshold" not in training.in_words()
    legend = draw_training(Training.read(runs / PAIRED), "").legends[0]
    assert [text.get_text() for text in legend.texts] == ["Dev BLEU", "Dev self-BLEU", "Scored"]


def test_pairs_teach_one_direction_and_their_capitals(runs):
    model = load(runs / PAIRED / "model")
    assert model.transfer([f"the soup was {BAD[0]}."], "positive", force=True) == [f"The soup was {GOOD[0]}."]
    with pytest.raises(RestyleError, match="from negative to positive only"):
        model.transfer(["The soup."], "negative")


@pytest.mark.parametrize("name", [UNPAIRED, EDITOR])
def test_a_new_model_leaves_alone_what_has_no_style_to_change(runs, name):
    model = load(runs / name / "model")
    alone = [f"The soup was {BAD[0]}.", "The soup was.", f"Die Suppe da war wirklich sehr {GOOD[0]}."]
    assert model.transfer(alone, "negative") == alone
    opinions = [f"**The soup was very {each}!**" for each in GOOD]
    changed = [each for each in model.transfer(opinions, "negative") if each not in opinions]
    assert len(changed) >= 3
    assert all(each.startswith("**The soup") and each.endswith("!**") for each in changed)
    assert all(set(each.strip("*!").split()) & set(BAD) for each in changed)


def test_force_rewrites_a_neutral_sentence_as_a_model_from_before_the_restraint_does(runs, tmp_path):
    older = shutil.copytree(runs / EDITOR / "model", tmp_path / "model")
    shutil.rmtree(older / "restraint")
    forced = load(runs / EDITOR / "model").transfer(["The soup was."], "negative", force=True, strength=4)
    assert forced == load(older, strength=4).transfer(["The soup was."], "negative") != ["The soup was."]


@pytest.mark.parametrize("name", [UNPAIRED, EDITOR])
def test_explanations_agree_with_the_outputs_and_the_command(runs, name, tmp_path):
    folder, lines = runs / name / "model", [f"I think the soup was {each}." for each in GOOD] + [""]
    model = load(folder, beam=3, device="cpu")
    explained = model.explain(lines, "negative")
    assert [each.output for each in explained] == model.transfer(lines, "negative")
    best = max(explained, key=lambda each: each.confidence)
    [edit] = best.edits
    assert (edit.start, edit.old in GOOD, edit.new in BAD) == (len("I think the soup was "), True, True)
    assert 0 == explained[-1].confidence < best.confidence < 1
    assert model.transfer(lines, "negative", strength=0) == lines
    assert model.transfer(lines, "negative", min_confidence=1) == lines
    assert best.output in model.transfer(lines, "negative", min_confidence=best.confidence - 0.01)

    (tmp_path / "in.txt").write_text(f"```\n{best.source}\n```\n{best.source}\n")
    arguments = [str(folder), str(tmp_path / "in.txt"), "--to", "negative", "--json", "--min-confidence", "1"]
    _, code, _, withheld = map(
        json.loads, CliRunner().invoke(app, ["transfer", *arguments]).stdout.splitlines()
    )
    same = {"source": best.source, "output": best.source, "edits": []}
    same |= {"protected": []}
    assert code == same | {"confidence": 0, "alternatives": [], "reason": "no prose"}
    assert withheld.pop("alternatives")[0] == best.output
    assert withheld == same | {
        "confidence": pytest.approx(best.confidence, abs=0.02),
        "reason": "low confidence",
    }


@pytest.mark.parametrize(
    ("opening", "calling", "cause"),
    [
        ({"beam": 0}, {}, "at least 1"),
        ({"device": "gpu"}, {}, "auto, cpu"),
        ({}, {"min_confidence": 80}, "0 to 1"),
    ],
)
def test_a_bad_argument_is_refused(runs, opening, calling, cause):
    with pytest.raises(RestyleError, match=cause):
        load(runs / EDITOR / "model", **opening).transfer([], "negative", **calling)


def test_both_libraries_find_the_same_rewrites_with_the_same_probabilities_but_for_rounding(runs):
    method = store.load(runs / PAIRED / "model")
    ranking, plain = method.ranking(), TransformersSearch(method.writer, CPU)
    sources = [row["source"] for row in read_csv(runs / PAIRED / "outputs.tsv", "\t")]
    prompts = [ranking.prompts.prompt(source, 1) for source in sources]
    for width in (1, 3):
        found = zip(ranking.search(prompts, width), plain(prompts, width), strict=True)
        best = [(ours[0], theirs[0]) for ours, theirs in found if ours and theirs]
        assert sum(ours.token_ids == theirs.token_ids for ours, theirs in best) > 0.9 * len(prompts)
        # The error of int8 depends on the tiny model, which each processor trains a little differently.
        assert median(abs(ours.log_probability - theirs.log_probability) for ours, theirs in best) < 0.1


def test_the_benchmarks_peer_writes_what_the_writer_does(runs):
    writer = str(runs / PAIRED / "model/writer")
    text = f"the soup was {GOOD[0]}."
    assert open_engine(writer, "positive", "float32", "1")([text]) == [text.capitalize()]


def test_each_feature_is_timed_through_both_interfaces_beside_its_peer(runs, monkeypatch):
    monkeypatch.setattr(features, "SECONDS_WORTH_REPEATING", 0)
    menu = Dataset(runs.parent / "data/menu")
    cases = [
        lambda folder: islice(features.transfer_cases("menu", runs / PAIRED / "model", menu, folder), 1),
        lambda folder: islice(features.scoring_cases(menu, folder), 2),
        lambda folder: islice(features.training_cases(None, menu, folder), 1),
    ]
    rows = list(features.feature_rows(cases, rounds=1))
    peers = {"transfer": "CTranslate2", "score": "sacrebleu", "compare": "sacrebleu", "train": ""}
    assert [(row["feature"], row["peer"], row["interface"]) for row in rows] == [
        (*each, interface) for each in peers.items() for interface in ("python", "command")
    ]
    for row in rows[:6]:
        ratio = float(row["peer_seconds"]) / float(row["restyle_seconds"])
        assert float(row["ratio"]) == pytest.approx(ratio, rel=0.02)


@pytest.mark.parametrize(
    ("capabilities", "precision"),
    [
        ({"architecture": "x86_64", "avx2": True, "avx512_f": True}, "float32"),
        ({"architecture": "x86_64", "avx512_vnni": True}, "int8"),
        ({"architecture": "x86_64", "avx_vnni": True}, "int8"),
        ({"architecture": "arm64"}, "int8"),
    ],
)
def test_8_bit_products_are_used_only_where_their_sums_are_not_clipped(monkeypatch, capabilities, precision):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: capabilities)
    assert compiled_precision() == precision


def test_a_prompted_models_examples_are_pairs_as_they_were_written(runs):
    examples = store.load(runs / PROMPTED / "model").examples
    assert [(given[0].islower(), wanted[0].isupper()) for given, wanted in examples] == [(True, True)] * 2
    assert all(set(given[:-1].split()) & set(BAD) for given, _ in examples)


def test_the_table_of_replacements_swaps_words_and_adds_a_capital_and_a_final_mark(runs):
    model = load(runs / TABLE / "model")
    assert model.transfer([f"i said the soup was {BAD[0]} 4 u"], "positive") == [
        f"I said the soup was {GOOD[0]} for you."
    ]
    with pytest.raises(RestyleError, match="go to positive only"):
        model.transfer(["The soup."], "negative")


def test_a_card_has_the_data_and_the_dev_scores_and_no_sentence(runs):
    card = (runs / PAIRED / "model/README.md").read_text()
    data, dev = (
        Dataset(runs.parent / "data/menu"),
        json.loads((runs / PAIRED / "run.json").read_text())["dev"],
    )
    assert yaml.safe_load(card.split("---\n")[1])["library_name"] == "restyle"
    assert f"| BLEU against the given rewrites | {dev['hbleu']:.1f} | {dev['copy_hbleu']:.1f} |" in card
    assert dev["hbleu"] > 85 and dev["copy_hbleu"] < 60 and "S-acc" not in card
    assert "the folder writer" in card and str(runs.parents[2]) not in card
    assert not any(text[:-2].lower() in card.lower() for _, text in data.split("train"))


def test_a_model_of_pairs_changes_what_its_pairs_change_and_no_other_number(runs):
    model = load(runs / PAIRED / "model")
    assert model.transfer(["the soup was gr8 4 u."], "positive") == ["The soup was great for you."]
    assert model._method.changes.removed == {"4": ["for", "great", "you"], "gr8": ["for", "great", "you"]}
    assert all(model._method.needs_change(["the soup was .", "soup ty"], "positive"))


def test_no_file_of_a_model_of_pairs_holds_what_is_private(runs):
    for path in (
        each for run in (PAIRED, PROMPTED, WORDS, TABLE) for each in (runs / run / "model").rglob("*.*")
    ):
        assert not any(secret.encode() in path.read_bytes() for secret in SECRETS), path


def test_threads_get_their_own_strength(runs):
    model, lines = load(runs / EDITOR / "model"), [f"The soup was {each}." for each in GOOD]
    wanted = {strength: model.transfer(lines, "negative", strength=strength) for strength in (0, 4)}
    assert wanted[0] != wanted[4]
    with ThreadPoolExecutor(4) as pool:
        found = pool.map(lambda strength: model.transfer(lines, "negative", strength=strength), [0, 4] * 20)
    assert list(found) == [wanted[0], wanted[4]] * 20


@pytest.mark.parametrize("name", [UNPAIRED, EDITOR])
def test_a_model_leaves_the_random_numbers_alone_and_works_pickled_and_forked(runs, name):
    state, lines = torch.get_rng_state(), [f"The soup was {each}." for each in GOOD]
    model = load(runs / name / "model")
    wanted = model.transfer(lines, "negative")
    assert torch.get_rng_state().equal(state)
    assert pickle.loads(pickle.dumps(model)).transfer(lines, "negative") == wanted != lines
    context = multiprocessing.get_context("fork")
    answers = context.Queue()
    child = context.Process(target=lambda: answers.put(model.transfer(lines, "negative")), daemon=True)
    child.start()
    assert answers.get(timeout=60) == wanted
