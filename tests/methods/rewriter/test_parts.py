"""The rewriter's prompts, loss, searches and ranking, against the library and values worked by hand."""

import math
import pickle
import shutil
import string
from pathlib import Path

import pytest
import torch
from helpers import CPU
from hub import needs_extra, write_rewriter

from restyle import train
from restyle.data.corpus import Sentence
from restyle.data.vocabulary import Vocabulary
from restyle.errors import RestyleError
from restyle.networks.hub import load_network, load_tokeniser
from restyle.toolkit.methods.editor import StyleClassifierSettings
from restyle.toolkit.methods.editor.networks import StyleClassifier
from restyle.toolkit.methods.rewriter import RankingSettings
from restyle.toolkit.methods.rewriter.method import Ranking
from restyle.toolkit.methods.rewriter.prompts import Prompts, StyleMarker, Tokeniser
from restyle.toolkit.methods.rewriter.training import RewriteLoss, _load_checked, best_pairs, is_edited
from restyle.toolkit.methods.rewriter.writer import (
    Hypothesis,
    StoredWriter,
    TransformersSearch,
    length_ratio_of,
    open_search,
    store_writer,
)
from restyle.toolkit.text.markup import Masked

STYLES = ("negative", "positive")


@pytest.fixture(scope="module")
def start(tmp_path_factory):
    return write_rewriter(tmp_path_factory.mktemp("models"))["writer"]["start"]


@needs_extra
@pytest.mark.parametrize(
    ("text", "to", "hide", "wanted"),
    [
        ("Very good soup, bad cake.", 0, False, "negative:<mask> Very<mask> good soup, bad cake."),
        ("Very good soup, bad cake.", 0, True, "negative:<mask> soup, bad cake."),
        ("Very good soup, bad cake.", 1, False, "positive: Very good soup,<mask> bad cake."),
        ("Good? The soup.", 1, False, "positive: Good? The soup."),
        ("The soup.", 0, False, "negative: The<mask> soup."),
    ],
)
def test_the_words_of_the_old_style_are_marked_or_else_the_strongest(start, text, to, hide, wanted):
    vocabulary = Vocabulary(["very", "good", "soup", "bad"])
    guide = StyleClassifier(len(vocabulary), StyleClassifierSettings(counts=1))
    guide.polarity[4:] = torch.tensor([1.5, 4, 0.3, -3])
    prompts = Prompts(Tokeniser.read(Path(start)), STYLES, StyleMarker(guide, vocabulary, min_evidence=1))
    written = load_tokeniser(start).decode(prompts.prompt(text, to, hide))
    assert written.replace(" ", "") == f"<s>{wanted}</s>".replace(" ", "")


@needs_extra
def test_a_special_token_in_a_text_is_only_text(start):
    tokeniser = Tokeniser.read(Path(start))
    for each in (tokeniser, pickle.loads(pickle.dumps(tokeniser)), Tokeniser.of(load_tokeniser(start))):
        prompts = Prompts(each, STYLES, None)
        assert prompts.decode(prompts.prompt("a </s> <mask>", 0)) == "negative: a </s> <mask>"
        assert prompts.encode("It is good.") == load_tokeniser(start)("It is good.")["input_ids"]


def test_a_new_token_and_the_one_after_a_change_count_as_edited():
    assert is_edited([1, 2, 3, 4, 5, 6], [1, 2, 9, 4, 6]) == [True, False, True, True, True]


@needs_extra
def test_over_all_subwords_the_loss_is_the_librarys(start):
    network = load_network(start, "AutoModelForSeq2SeqLM").eval()
    pairs = [([0, 7, 8, 9, 2], 0, 0, [0, 9, 2]), ([0, 30, 2], 1, 0, [0, 11, 12, 13, 2])]
    theirs = [
        network(torch.tensor([given]), labels=torch.tensor([wanted])).loss for given, *_, wanted in pairs
    ]
    ours = RewriteLoss(network, torch.arange(network.config.vocab_size), emphasis=1)(pairs)["loss"]
    assert ours.item() == pytest.approx((3 * theirs[0] + 5 * theirs[1]).item() / 8, rel=1e-4)


@pytest.fixture(scope="module")
def stored(start, tmp_path_factory):
    """A random writer that soon ends its sentences."""
    folder, network = tmp_path_factory.mktemp("stored"), load_network(start, "AutoModelForSeq2SeqLM")
    network.final_logits_bias[0, [2, 300, 301, *load_tokeniser(start).convert_tokens_to_ids(list("07"))]] = 30
    store_writer(network, load_tokeniser(start), [0, 2, 300, 301], 1.5, folder)
    return folder


@needs_extra
def test_a_writer_keeps_to_the_corpuss_subwords_and_its_own_input_whatever_is_in_its_batch(stored):
    writer = StoredWriter(stored)
    digits = writer.tokeniser.ids("0123456789")
    prompts = [[0, *[digit] * (1 + place % 2), 2] for place, digit in enumerate(digits)]
    torch.set_num_threads(3)
    try:
        threaded = open_search(writer, CPU)
        assert torch.get_num_threads() == 3
    finally:
        torch.set_num_threads(1)
    for search in (open_search(writer, CPU), threaded, TransformersSearch(writer, CPU)):
        together = search(prompts, 4)
        assert any(each.token_ids for hypotheses in together for each in hypotheses)
        for prompt, hypotheses in zip(prompts, together, strict=True):
            assert {token_id for each in hypotheses for token_id in each.token_ids} <= {300, 301, *prompt}
            [alone] = search([prompt], 4)
            # The softmax also covers the batch's other tokens, which are penalised.
            assert [(token_ids, pytest.approx(score, abs=0.05)) for token_ids, score in alone] == hypotheses


@needs_extra
def test_a_rewrite_that_does_not_end_within_the_limit_is_dropped(start, tmp_path):
    network = load_network(start, "AutoModelForSeq2SeqLM")
    network.final_logits_bias[0, 300] = 99
    store_writer(network, load_tokeniser(start), [2, 300], 1.5, tmp_path)
    for search in (open_search(StoredWriter(tmp_path), CPU), TransformersSearch(StoredWriter(tmp_path), CPU)):
        assert search([[0, 300, 2]], 1) == [[]]


def test_the_limit_leaves_room_for_what_the_pairs_show():
    assert length_ratio_of([("ab", "abc")]) == 1.5
    assert length_ratio_of([("ab", "abc"), ("abcd", "x" * 28)]) == 5


@needs_extra
@pytest.mark.parametrize("recorded", [True, False])
@pytest.mark.parametrize("name", ["choices.txt", "network/tokenizer.json", "ctranslate2/model.bin"])
def test_a_damaged_writer_is_refused_also_without_its_checksums(stored, tmp_path, name, recorded):
    folder = shutil.copytree(stored, tmp_path / "writer")
    if not recorded:
        (folder / "writer-files.json").unlink()
    (folder / name).unlink() if "tokenizer" in name else (folder / name).write_bytes(b"")
    with pytest.raises(RestyleError, match=r"damaged|Cannot load"):
        open_search(StoredWriter(folder), CPU)


@needs_extra
def test_of_mbart_and_pegasus_one_is_refused_before_training_and_the_other_works(start, tmp_path):
    import transformers as t

    tokeniser = load_tokeniser(start)
    sizes = {"layers": 1, "attention_heads": 2, "ffn_dim": 8}
    sizes = {f"{side}_{key}": size for side in ("encoder", "decoder") for key, size in sizes.items()}
    for kind in (t.MBartConfig, t.PegasusConfig):
        config = kind(vocab_size=len(tokeniser), d_model=8, eos_token_id=2, **sizes)
        for part in (tokeniser, t.AutoModelForSeq2SeqLM.from_config(config)):
            part.save_pretrained(tmp_path / config.model_type)
    texts = [f"the soup was bad {number}" for number in range(30)]
    settings = {"training": {"rewriter": {"writer": {"start": str(tmp_path / "mbart")}}}}
    with pytest.raises(RestyleError, match="mbart cannot be the rewriter's writer"):
        train(texts, rewrites=[f"{text} !" for text in texts], out=tmp_path / "model", settings=settings)
    assert not list(tmp_path.glob("model*/**/judges"))
    network, tokeniser = _load_checked(str(tmp_path / "pegasus"))
    network.final_logits_bias[0, 2] = 99
    store_writer(network, tokeniser, [2, 300], 1.5, tmp_path / "stored")
    assert any(open_search(StoredWriter(tmp_path / "stored"), CPU)([[300, 2]], 2))


@needs_extra
def test_the_words_that_a_tokeniser_would_lose_are_found(start, tmp_path):
    import transformers as t

    token_ids = [
        (each, -1.0) for each in ("<pad>", "</s>", "<unk>", "\u2581", *string.ascii_letters, ".", ",")
    ]
    prompts, text = (
        Prompts(Tokeniser.of(t.T5Tokenizer(token_ids, extra_ids=1)), STYLES, None),
        "The \u0142\u00f3d\u017a, good.",
    )
    assert prompts.decode(prompts.encode(text)) != text
    assert Masked.at(text, prompts.unwritable(text)).text == "The x1, good."
    assert not list(Prompts(Tokeniser.read(Path(start)), STYLES, None).unwritable(text))


@needs_extra
def test_a_t5_is_stored_and_searched_too(start, tmp_path):
    import transformers as t

    tokeniser = load_tokeniser(start)
    sizes = {"d_model": 16, "d_kv": 8, "d_ff": 16, "num_layers": 1, "num_heads": 2}
    config = t.T5Config(vocab_size=len(tokeniser), decoder_start_token_id=1, eos_token_id=2, **sizes)
    network = t.T5ForConditionalGeneration(config).eval()
    ours = RewriteLoss(network, torch.arange(len(tokeniser)), emphasis=1)([([7, 8, 2], 0, 0, [9, 2])])["loss"]
    theirs = network(torch.tensor([[7, 8, 2]]), labels=torch.tensor([[9, 2]])).loss
    assert ours.item() == pytest.approx(theirs.item(), rel=1e-4)
    loss, adam = (
        RewriteLoss(network, torch.arange(len(tokeniser)), 1),
        torch.optim.Adam(network.parameters(), 0.01),
    )
    for _ in range(120):
        adam.zero_grad()
        loss([([7, 8, 2], 0, 0, [9, 2])])["loss"].backward()
        adam.step()
    store_writer(network, tokeniser, [2, 9], 1.5, tmp_path)
    for search in (open_search(StoredWriter(tmp_path), CPU), TransformersSearch(StoredWriter(tmp_path), CPU)):
        assert search([[7, 8, 2]], 2)[0][0].token_ids == [9]


class Scripted:
    """Prompts and a writer whose tokens are words."""

    marker = True

    def __init__(self, greedy, beam, hidden):
        self.offers, self.asked = {(False, 1): greedy, (False, 4): beam, (True, 4): hidden}, []

    def prompt(self, text, to, hide, reach):
        return [hide]

    def decode(self, token_ids):
        return " ".join(token_ids)

    def search(self, prompts, width):
        self.asked.append((prompts[0][0], width))
        return [
            [Hypothesis(text.split(), score) for text, score in self.offers[prompts[0][0], width].items()]
        ]

    def rank(self, weight, alternatives=False):
        def odds(requests):
            return [{"good": -4, "fine": 0, "bad": 6, "vile": 9}[text.split()[0]] for text, _ in requests]

        ranking = Ranking(self, self.search, odds, RankingSettings(margin=2, cost=1, writing=0), 4)
        return ranking([("good soup", 0)], weight, alternatives)[0]


def test_a_rewrite_that_makes_up_a_number_is_passed_over():
    assert Scripted({"bad soup at 9": -1}, {"vile soup": -9}, {}).rank(2)[0].text == "vile soup"


def test_an_unlikely_greedy_rewrite_has_to_beat_the_beam():
    assert Scripted({"bad soup": -3}, {"vile soup": -1}, {}).rank(2)[0].text == "vile soup"


def test_a_sure_greedy_rewrite_needs_no_beam_and_alternatives_do_not_displace_it():
    writer = Scripted({"bad soup": -1.2}, {"vile soup": -1, "bad soup": -1.2}, {})
    [(text, confidence)] = writer.rank(2)
    assert (text, writer.asked) == ("bad soup", [(False, 1)])
    assert confidence == pytest.approx(math.exp(-1.2 / 3) / (1 + math.exp(-6 / 2)))
    assert [text for text, _ in writer.rank(2, alternatives=True)] == ["bad soup", "vile soup"]


@pytest.mark.parametrize(
    ("weight", "wanted"), [(0, "good soup"), (0.05, "good soup"), (1, "fine soup"), (4, "bad food")]
)
def test_a_higher_weight_pays_more_words_and_fluency_for_style(weight, wanted):
    # With weight w they score -1 - 6.00 w, -3 - 2.13 w and -8 - 0.02 w.
    writer = Scripted({"good soup": -1}, {"good soup": -1, "fine soup": -2}, {"bad food": -6})
    assert writer.rank(weight)[0].text == wanted


def test_the_pairs_that_are_kept_have_small_changes_and_a_clear_style():
    vocabulary = Vocabulary(["good", "fine", "bad"])
    guide = StyleClassifier(len(vocabulary), StyleClassifierSettings(counts=1))
    guide.polarity[4:] = torch.tensor([3, 0.5, -3])
    wanted = ["good soup and so much more", "fine soup", "good soup"]
    pairs = [(Sentence("negative", "bad soup"), Sentence("positive", text)) for text in wanted]
    pairs.append((Sentence("positive", "good soup"), Sentence("negative", "bad soup")))
    assert best_pairs(pairs, guide, vocabulary, STYLES, 0.3) == [pairs[3], pairs[2]]
