"""Ordinary writing around stand-in models, whose outputs are known."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from stubs import rewritten, stub

WORDS = "the a food was is good bad and but i it we ca do n't 's not like eat paid _num_ she staff"
KNOWN = {*WORDS.split(), *",.!好差很", "``", "''"}
SWAP = {"good": "bad", "好": "差"}


def through(model, line, longest=12):
    def checked(sentence):
        assert len(sentence.split()) <= longest
        return model(sentence)

    return rewritten(stub(checked, KNOWN, longest=longest), line).output


def swapping(sentence):
    return " ".join(SWAP.get(word, word) if word in KNOWN else "<unk>" for word in sentence.split())


@pytest.mark.parametrize(
    ("line", "wanted"),
    [
        ("The food was good.", "The food was bad."),
        ("the food was good .", "the food was bad ."),
        ("Good!  GOOD FOOD! It\u2019s \u201cgood\u201d.", "Bad!  BAD FOOD! It\u2019s \u201cbad\u201d."),
        ("\tZoë paid $12.50 (iPhone), good 👍 ", "\tZoë paid $12.50 (iPhone), bad 👍 "),
        ("很好。", "很差。"),
        ("", ""),
        ("*** Ωμέγα 42 ***", "*** Ωμέγα 42 ***"),
    ],
)
def test_all_but_the_changed_words_stay_as_written(line, wanted):
    assert through(swapping, line) == wanted


@pytest.mark.parametrize(
    ("line", "output", "wanted"),
    [
        ("Food is good.", "the food is n't good !", "The food isn't good!"),
        ("We can't eat it.", "we ca eat it .", "We can eat it."),
        ("We like it", "i n't like it .", "I not like it"),
        ("The food was good.", "the <unk> food was _num_ bad .", "The food was bad."),
        ("Maria was good.", "she was bad .", "Maria was bad."),
        ("We paid 20 and it was good.", "we paid and it was bad .", "We paid 20 and it was bad."),
        ("It was scrumptious.", "it was bad .", "It was bad."),
        ("It was good and we like the staff.", "it was bad .", "It was bad and we like the staff."),
        ("It was good.", "", "It was good."),
        ("Good, Staff!", "bad , food !", "Bad, Staff!"),
        ('She was "good." (We like it.)', "it was bad .", 'It was "bad." (It was bad.)'),
        ("We paid $5 and -7.", "we paid _num_ and _num_ _num_ .", "We paid $5 and -7."),
        (
            "Eat at food.com, @staff is good",
            "eat <unk> food , she is bad .",
            "Eat at food.com, @staff is bad",
        ),
        (
            "Food is good but we do not like it bad.",
            "food is bad .",
            "Food is good but we do not like it bad.",
        ),
        ("Good food 👍", "bad food <unk> .", "Bad food 👍"),
        ("We like it ... good food", "we do n't like it <unk> bad food", "We don't like it ... bad food"),
        ("good\tgood\ngood\u2014good", "bad", "bad\tbad\nbad"),
    ],
)
def test_a_models_output_is_written_as_its_input_was(line, output, wanted):
    assert through(lambda _: output, line) == wanted


def test_a_long_sentence_is_cut_at_its_pauses_and_keeps_its_end():
    line = "The food was good, " * 30 + "and " * 20 + "the staff was good."
    assert through(swapping, line) == line.replace("good", "bad")


WRITING = st.lists(
    st.sampled_from([*sorted(KNOWN), *" \t\n\"'…?(", " ", " ", "Ann", "I", "7", "\u0301", "<"])
)


@given(WRITING.map("".join) | st.text())
def test_a_model_that_copies_changes_nothing(line):
    assert through(lambda sentence: sentence, line) == line


@given(WRITING.map(" ".join), st.lists(st.sampled_from([*sorted(KNOWN), "<unk>", "<pad>", "<s>"])))
def test_no_output_brings_a_placeholder_or_loses_a_number(line, output):
    written = through(lambda _: " ".join(output), line)
    assert not any(symbol in written for symbol in ("<unk>", "<pad>", "<s>"))
    assert written.count("_num_") <= line.count("_num_")
    assert written.count("7") == line.count("7")
