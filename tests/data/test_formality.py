"""GYAFC may not be passed on, so its reader is tested on an imitation of its layout."""

import pytest
from helpers import load_experiment, shipped

from restyle.config.registry import Part
from restyle.data.corpus import Dataset
from restyle.data.prepare import prepare
from restyle.data.readers import read_parts
from restyle.data.text import lower_tokens
from restyle.errors import RestyleError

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


def prepared(folder, save=lambda lines: "\n".join(lines) + "\n"):
    for name, lines in FILES.items():
        path = folder / "GYAFC Corpus/Family_Relationships" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(save(lines).encode())
    experiment = load_experiment(shipped("paper") | {"folders": {"gyafc": folder / "GYAFC Corpus"}})
    prepare(experiment.recipe("gyafc"), folder / "prepared")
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
