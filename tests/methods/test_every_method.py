"""What every registered method must do."""

import random

import pytest
import torch
from grammar import STYLES, TRAINING, sentence
from helpers import CPU, needs_cuda

from restyle.config.base import merge
from restyle.config.settings import VocabularySettings
from restyle.data.batches import SOURCE, encode
from restyle.data.corpus import Sentence, texts
from restyle.data.vocabulary import Vocabulary
from restyle.methods import METHODS, store
from restyle.methods.base import Material
from restyle.training.checkpoint import Checkpoint
from restyle.training.hardware import Hardware
from restyle.training.loop import train
from restyle.training.phase import Check, Verdict

BRIEF = {
    "network": {"dropout": 0.1, "sampled_softmax": 5},
    "classifier": {"steps": 3},
    "reconstruction": {"steps": 28},
    "style": {"steps": 3, "greedy": False},
}
RNG = random.Random(0)
MEALS, FILMS = (
    [Sentence(style, sentence(RNG, domain, style)[0]) for style in STYLES * 30]
    for domain in ("meals", "films")
)
TO = ["positive", "negative"] * 30


def trained(name, hardware, seed=1, checkpoint=None):
    """A briefly trained method, and its weights before training."""
    torch.manual_seed(seed)
    vocabulary = Vocabulary.build([texts(MEALS), texts(FILMS)], VocabularySettings())
    settings = METHODS[name].settings.parse(merge(TRAINING, BRIEF), "settings")
    method = store.build(name, settings, vocabulary, STYLES).to(hardware.device)
    before = {key: weight.clone() for key, weight in method.named_parameters()}
    target = encode(MEALS, vocabulary, STYLES)
    source = encode(FILMS, vocabulary, STYLES, SOURCE) if METHODS[name].uses_source else []
    material = Material(target, source, target, Check(lambda: Verdict((0,), {}), 100), seed)
    train(method, method.phases(material), hardware, seed, checkpoint)
    return method, before


@pytest.mark.parametrize("name", METHODS)
@pytest.mark.parametrize(
    ("device", "bf16"),
    [
        ("cpu", False),
        ("cpu", True),
        *(pytest.param("cuda", each, marks=needs_cuda) for each in (False, True)),
    ],
)
def test_trains_every_parameter_and_reloads_with_the_same_outputs(name, device, bf16, tmp_path):
    method, before = trained(name, Hardware(torch.device(device), bf16))
    assert [key for key, weight in method.named_parameters() if weight.equal(before[key])] == []
    outputs = method.transfer(texts(MEALS), TO)
    assert any(outputs)
    assert outputs == [method.transfer([text], [to])[0] for text, to in zip(texts(MEALS), TO, strict=True)]
    store.save(name, method, tmp_path / "model")
    moved = (tmp_path / "model").rename(tmp_path / "moved")
    assert store.load(moved).to(device).transfer(texts(MEALS), TO) == outputs


@pytest.mark.parametrize("name", METHODS)
def test_the_seed_decides_the_weights(name):
    first, again, other = (trained(name, Hardware(CPU, False), seed)[0].state_dict() for seed in (1, 1, 2))
    assert all(first[key].equal(again[key]) for key in first)
    assert not any(first[key].equal(other[key]) for key in first)


class Fatal(Checkpoint):
    """Saves at every chance, and the job dies each time."""

    def due(self):
        return True

    def save(self, *arguments):
        super().save(*arguments)
        raise KeyboardInterrupt


@pytest.mark.parametrize("name", METHODS)
def test_a_job_killed_in_every_phase_ends_with_the_same_weights(name, tmp_path):
    hardware, deaths, resumed = Hardware(CPU, False), 0, None
    while resumed is None:
        try:
            resumed, _ = trained(name, hardware, checkpoint=Fatal(tmp_path / "model", "same"))
        except KeyboardInterrupt:
            deaths += 1
    assert deaths >= 4
    torch.testing.assert_close(resumed.state_dict(), trained(name, hardware)[0].state_dict(), rtol=0, atol=0)
