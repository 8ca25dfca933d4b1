"""GYAFC may not be passed on, so its reader is tested on an imitation of its layout."""

import pytest
from helpers import load_experiment, read_csv, shipped

from restyle.data.corpus import Dataset
from restyle.data.prepare import prepare
from restyle.data.readers import read_parts
from restyle.data.registry import Part
from restyle.data.tokens import lower_tokens
from restyle.errors import RestyleError
from restyle.stages.outputs import write_copy
from restyle.stages.score import score_run
from restyle.toolkit.files.importing import import_corpus

FILES = {
    "train/informal": ["dunno, ask him!!", "U can\u2019t win"],
    "train/formal": ["I do not know; ask him.", "You cannot win.", "Please call her."],
    "tune/informal": ["nah"],
    "tune/formal": ["I would rather not."],
    "test/informal": ["call her lol", "Gimme 5 mins"],
    "test/formal": ["Please call her."],
    **{f"test/formal.ref{n}": [f"Call her {n} times.", "Wait, please."] for n in range(4)},
    **{f"test/informal.ref{n}": [f"Ring her {n}!"] for n in range(4)},
}


PAIRS = {
    "train/informal": ["Gr8 song", "", "call her lol", "so " * 40, *(f"Song {n} rox" for n in range(2100))],
    "train/formal": [
        "It is a fine song.",
        "Lost.",
        "Do call.",
        "Long.",
        *(f"Song {n} is good." for n in range(2100)),
    ],
}


def prepared(folder, save=lambda lines: "\n".join(lines) + "\n", name="gyafc", family=FILES):
    for topic, files in (("Family_Relationships", family), ("Entertainment_Music", PAIRS)):
        for file, lines in files.items():
            path = folder / "GYAFC Corpus" / topic / file
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(save(lines).encode())
    experiment = load_experiment(
        shipped("cpu" if name != "gyafc" else "paper") | {"folders": {"gyafc": folder / "GYAFC Corpus"}}
    )
    recipe = experiment.recipe(name)
    (import_corpus if recipe.has_own_files() else prepare)(recipe, folder / "prepared")
    return Dataset(folder / "prepared")


def test_the_users_folder_gives_tokenised_splits_and_four_references(tmp_path):
    dataset = prepared(tmp_path)
    assert dataset.split("train") == [
        ("informal", "dunno , ask him ! !"),
        ("informal", "u ca n't win"),
        ("formal", "i do not know ; ask him ."),
        ("formal", "you can not win ."),
    ]
    assert [style for style, _ in dataset.split("test")] == ["informal", "informal", "formal"]
    assert dataset.references() == [
        [f"call her {n} times .", "wait , please .", f"ring her {n} !"] for n in range(4)
    ]


def test_files_saved_on_windows_give_the_same(tmp_path):
    clean, saved = (
        prepared(tmp_path / "a"),
        prepared(tmp_path / "b", lambda lines: "\ufeff" + "\r\n".join(lines)),
    )
    for path in clean.folder.iterdir():
        assert path.read_bytes() == (saved.folder / path.name).read_bytes()


def test_a_wrong_folder_is_named_with_what_it_lacks(tmp_path):
    with pytest.raises(
        RestyleError, match=r"folders\.gyafc: .* does not hold Family_Relationships/train/informal"
    ):
        load_experiment(shipped("paper") | {"folders": {"gyafc": tmp_path}})


def test_the_stand_in_keeps_clearly_rated_sentences(tmp_path):
    lines = ['1.2\t1,2\tx\tThe café said "no".', "0.4\t0,1\ty\tUnclear.", "-2.0\t-2\tz\tit\u2019s ok", "oops"]
    part = Part(path=tmp_path / "blog", reader="rated-formality", encoding="cp1252")
    recipe = load_experiment(shipped("cpu")).recipe("rated-formality")
    part.path.write_text("\n".join(lines[:3]), encoding="cp1252")
    assert read_parts((part,), recipe) == [("formal", "the café said `` no '' ."), ("informal", "it 's ok")]
    part.path.write_text("\n".join(lines), encoding="cp1252")
    with pytest.raises(RestyleError, match="blog, line 4: expected a mean rating"):
        read_parts((part,), recipe)


def test_every_sentence_of_a_raw_line_loses_its_full_stop():
    assert lower_tokens("Go home. The U.S. is far... 3.5 days.") == "go home . the u.s. is far ... 3.5 days ."


def test_pairs_stay_aligned_past_empty_long_and_held_out_lines(tmp_path):
    family = FILES | {"train/formal": FILES["train/formal"][:2]}
    dataset = prepared(tmp_path, name="gyafc-all", family=family)
    pairs, train = dataset.pairs(), {text for _, text in dataset.split("train")}
    songs = [(f"song {n} rox", f"song {n} is good .") for n in range(2100)]
    assert [pair for pair in pairs if pair[0].endswith("rox")] == [
        pair for pair in songs if train >= set(pair)
    ]
    assert 0 < len(pairs) < 1000
    assert not {"lost .", "long ."} & {formal for _, formal in pairs}


def test_sides_of_unequal_length_are_refused(tmp_path):
    with pytest.raises(RestyleError, match=r"informal has 2 lines, and its rewrites in .*formal have 3"):
        prepared(tmp_path, name="gyafc-all")


def test_a_folder_replaces_the_stand_in_and_brings_the_loss_on_pairs(tmp_path):
    def formality(**changes):
        experiment = load_experiment(shipped("cpu") | changes)
        run = experiment.runs(experiment.studies["formality"])[-1]
        return run.source, run.target, experiment.settings(run).pair_weight, experiment

    prepared(tmp_path)
    files = {f"train/{style}": [f"{style} {n}" for n in range(300)] for style in ("informal", "formal")}
    for name, lines in (files | {"test/informal": ["Hi, y'all"], "test/formal.ref0": ["Hello."]}).items():
        (tmp_path / "enron" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "enron" / name).write_text("\n".join(lines))
    assert formality()[:3] == ("imdb-formality", "enron-open", 0)
    *found, experiment = formality(folders={"gyafc": tmp_path / "GYAFC Corpus", "enron": tmp_path / "enron"})
    assert found == ["gyafc-all", "enron", 1]
    prepare(experiment.recipe("enron"), tmp_path / "email")
    write_copy(email := Dataset(tmp_path / "email"), tmp_path / "run")
    score_run(tmp_path / "run", email, {})
    assert email.references() == [["hello ."]]
    assert [row["direction"] for row in read_csv(tmp_path / "run/scores.csv")] == ["both", "formal"]


ALIGNED = FILES | {
    "train/informal": [f"song {n} rox!!" for n in range(9)],
    "train/formal": [f"Song {n} is good." for n in range(9)],
}


def test_the_folder_alone_sends_the_pairs_through_the_rewriter_with_their_case(tmp_path):
    dataset = prepared(tmp_path, name="gyafc-pairs", family=ALIGNED)
    assert {(text[6:], rewrite[6:]) for text, rewrite in dataset.written_pairs().values()} == {
        (" rox!!", " is good.")
    }
    assert dataset.split("test") == [("informal", "call her lol"), ("informal", "Gimme 5 mins")]
    assert dataset.references() == [[f"Call her {n} times .", "Wait , please ."] for n in range(4)]
    experiment = load_experiment(shipped("cpu") | {"folders": {"gyafc": tmp_path / "GYAFC Corpus"}})
    [run] = (each for each in experiment.runs() if each.name == "rewriter_gyafc-pairs_100pct_seed1")
    assert experiment.settings(run).rewriter.pairs


def test_files_of_pairs_that_differ_in_length_are_refused(tmp_path):
    with pytest.raises(RestyleError, match=r"informal has 9 lines, and its rewrites in .*formal have 3"):
        prepared(tmp_path, name="gyafc-pairs", family=ALIGNED | {"train/formal": FILES["train/formal"]})
