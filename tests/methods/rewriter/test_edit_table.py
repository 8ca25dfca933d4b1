"""The edit table and the noise that is made from it, on pairs that are small enough to count by hand."""

import math
import random
from pathlib import Path

import pytest

from restyle.data.corpus import Sentence
from restyle.toolkit.methods.rewriter.edit_table import EditTable, Lexicon
from restyle.toolkit.methods.rewriter.noise import Noise
from restyle.toolkit.methods.rewriter.training import with_noise
from restyle.toolkit.text.alignment import WORD, Alignment
from restyle.toolkit.text.tokens import in_tokens

CASES = (Path(__file__).parents[2] / "cases/casual.txt").read_text().splitlines()

THINGS = ("plan", "game", "film", "trip")
CASUAL = [
    pair
    for thing in THINGS
    for pair in (
        (f"idk abt the {thing} bc its late", f"I don't know about the {thing}, because it's late."),
        (f"did u like the {thing} plz say", f"Did you like the {thing}? Please say."),
        (f"think the {thing} is kinda long", f"I think the {thing} is kind of long."),
        (f"im not at the {thing} til 5", f"I'm not at the {thing} until 5."),
    )
] + [("sry for the wait", "Sorry for the wait."), ("the hunter2 was zorbly", "The hunter2 was quaxen.")]

ADJECTIVES = ["poor", "weak", "wrong", "dull", "odd", "unwise", "slow", "plain", "bad", "flat", "sad", "low"]
RUDE = [
    (f"what a damn rotten {thing} , i do not want it", f"that {thing} is {word} , i do not want it")
    for thing, word in zip(THINGS * 3, ADJECTIVES, strict=True)
]

USUAL = {"its", "u", "im", "prior", "sister", "account", "definitely", "password", "courier", "carrier", "ac"}


def table_of(pairs, withheld=()):
    tokens = {word for pair in pairs for text in pair for word in in_tokens(text).lower().split()}
    usual = USUAL | {word for _, rewrite in pairs for word in WORD.findall(rewrite.lower())}
    return EditTable.of(pairs, Lexicon(usual.__contains__, tokens - set(withheld))).public()


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("idk abt that bc its kinda late", "I don't know about that because its kind of late"),
        ("Plz come, sry", "Please come, sorry"),
        # Only the context tells what these are.
        ("im u", "im u"),
        ("ABT bc.example bc/ad anti-bc", "ABT bc.example bc/ad anti-bc"),
    ],
)
def test_the_sure_entries_go_first(text, wanted):
    assert table_of(CASUAL).apply(text) == wanted


def test_shouting_goes_first_only_if_the_pairs_lower_it():
    calm = [(f"the {thing.upper()} is late", f"The {thing} is late.") for thing in THINGS]
    text = "the AC is LATE, DID U SAY PLZ"
    assert table_of(CASUAL + calm).apply(text) == "the AC is late, did u say please"
    assert table_of(CASUAL).apply(text) == text


def test_a_change_beside_an_undone_insertion_is_undone_with_it():
    table = table_of([*CASUAL, ("mine is long", "Mine is long."), *[("mine plan", "My plan.")] * 2])
    assert table.checked("mine is late", "My password is late.") == "Mine is late."
    assert table.checked("mine trip is late", "My trip is late.") == "My trip is late."


def test_in_training_an_entry_that_was_seen_once_is_left_to_the_writer():
    assert table_of(CASUAL).apply("sry abt it", least=2) == "sry about it"


@pytest.mark.parametrize(
    ("source", "rewrite", "wanted"),
    [
        (
            CASES[0],
            "We can't ship until next week, because we cant ship til friday bc qa found a bug.",
            "We cant ship til friday bc qa found a bug.",
        ),
        (
            CASES[0],
            "We can't ship until next week, because QA found a bug.",
            "We can't ship until friday, because QA found a bug.",
        ),
        (CASES[1], "Did you guys get my email or the refund?", "Did you guys get my email abt the refund?"),
        (
            CASES[2],
            "Could you please please reset my pw, I'm locked out.",
            "Could you please reset my pw, I'm locked out.",
        ),
        (
            CASES[4],
            "Tell Prior I said thx for covering my shift.",
            "Tell priya I said thx for covering my shift.",
        ),
        (CASES[5], "Gonna be late, sister.", "Gonna be late, sry."),
        ("the courier is not here", "The carrier is here.", "The courier is not here."),
        ("never said that", "Said that.", "Never said that."),
        ("the ac is broken", "Well, the account is broken now.", "The ac is broken."),
        ("think its definately so", "I think it's definitely so.", "I think it's definitely so."),
        ("its latr or lite", "It's late or late.", "It's latr or lite."),
        ("see you every time", "See you everytime.", "See you everytime."),
    ],
)
def test_each_edit_that_the_pairs_do_not_support_is_undone_by_itself(source, rewrite, wanted):
    assert table_of(CASUAL).checked(source, rewrite) == wanted


def test_a_style_that_paraphrases_may_write_a_few_words_but_keeps_negations_and_repeats_nothing():
    table, source = table_of(RUDE), "my damn boss is not fair"
    assert table.free_words is not None and table_of(CASUAL).free_words is None
    assert table.checked(source, "my boss is not that plain") == "my boss is not that plain"
    assert table.checked(source, "my boss is fair") == "my boss is not fair"
    assert table.checked(source, "my boss boss is not fair") == "my damn boss is not fair"
    assert (
        table.checked(source, "my boss is not fair , poor weak wrong dull odd sad") == "my boss is not fair"
    )
    assert table.checked(source, "my boss is not quaxen") == "my boss is not fair"
    assert table.apply(source) == source


def test_a_style_whose_pairs_drop_negations_may():
    table = table_of([(f"the {thing} is not good", f"the {thing} is good") for thing in THINGS])
    assert table.checked("it is not good", "it is good") == "it is good"


def test_a_style_whose_pairs_insert_negations_may():
    table = table_of([(f"the {thing} is good", f"the {thing} is not good") for thing in THINGS])
    assert table.free_words is None and table.checked("it is fine", "it is not fine") == "it is not fine"
    assert table_of(CASUAL).checked("it is fine", "It is not fine.") == "It is fine."


def test_a_style_that_changes_one_word_of_a_long_sentence_may_change_a_word_that_no_pair_has():
    start = "after the long trip to the game we all think that the film was"
    swaps = [*zip(ADJECTIVES[:6], ADJECTIVES[6:], strict=True), *[("late", "early")] * 9]
    pairs = [(f"{start} {old}", f"{start} {new}") for old, new in swaps] + [
        ("poor weak wrong dull odd unwise",) * 2
    ]
    assert table_of(pairs).checked("it was cold", "it was sad") == "it was sad"


def test_a_word_that_the_pairs_seldom_keep_lowers_the_odds_by_its_share():
    table = table_of(CASUAL)
    chance = 0.998 * 0.5 / 5
    assert table.odds("The plan is late.") == pytest.approx(math.log(0.998 / 0.002))
    assert table.odds("Plz, the plan is late.") == pytest.approx(math.log(chance / (1 - chance)))


def test_a_stored_table_has_no_withheld_word_but_a_misspelling_of_a_public_one():
    stored = str(table_of(CASUAL, withheld={"hunter2", "zorbly", "quaxen", "sry"}).record())
    assert "sry" in stored and not any(word in stored for word in ("hunter2", "zorbly", "quaxen"))


def test_undoing_every_edit_gives_the_sources_words_and_undoing_none_the_rewrite():
    rng, words = (
        random.Random(0),
        ["a", "b", "I", "it's", "its", "the", "late,", "(x)", "no.", "kinda", "kind", "of", "$", "5"],
    )
    for _ in range(2000):
        source, rewrite = (" ".join(rng.choices(words, k=rng.randrange(7))) for _ in range(2))
        alignment = Alignment(source, rewrite)
        assert alignment.without([]) == rewrite
        assert not Alignment(source, alignment.without(alignment.edits)).edits, (source, rewrite)


def test_noise_has_only_the_faults_that_the_pairs_mend():
    rng, text = random.Random(0), "I know you like it, because it's long."
    noisy = {Noise(CASUAL, table_of(CASUAL), 1)(text, rng) for _ in range(200)}
    assert "i know u like it bc its long" in noisy
    assert {Noise(CASUAL, table_of(CASUAL), 0)(text, rng) for _ in range(50)} == {text}
    assert {Noise(RUDE, table_of(RUDE), 1)(text, rng) for _ in range(50)} == {text}


def test_the_first_epoch_has_each_pair_once_and_as_it_is():
    pairs = [(Sentence("casual", text), Sentence("standard", rewrite)) for text, rewrite in CASUAL]
    drawn = with_noise(pairs, len(pairs) + 5, {"standard": lambda text, rng: text.upper()}, seed=1)
    assert sorted(drawn[: len(pairs)]) == sorted(pairs)
    assert [given.text.isupper() for given, _ in drawn[len(pairs) :]] == [True] * 5
