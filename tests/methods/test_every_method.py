"""What every registered method must do."""

import random

import pytest
import torch
from grammar import STYLES, TRAINING, sentence
from helpers import CPU, needs_cuda

from restyle.config.base import merge
from restyle.config.settings import ClassifierJob, ClassifierSettings, VocabularySettings
from restyle.data.batches import SOURCE, Batch, encode
from restyle.data.corpus import Sentence, texts
from restyle.data.vocabulary import Vocabulary
from restyle.methods import METHODS, store
from restyle.methods.base import Material
from restyle.methods.style_classifier import load_classifier, train_classifier
from restyle.networks.textcnn import TextCnn
from restyle.training.checkpoint import Checkpoint
from restyle.training.hardware import Hardware
from restyle.training.loop import train, train_step
from restyle.training.phase import Check, Verdict

BRIEF = {
    "network": {"dropout": 0.1, "sampled_softmax": 5},
    "reconstruction": {"steps": 28},
    "style": {"steps": 3, "greedy": False},
}
RNG = random.Random(0)
MEALS, FILMS = (
    [Sentence(style, sentence(RNG, domain, style)[0]) for style in STYLES * 30]
    for domain in ("meals", "films")
)
TO = ["positive", "negative"] * 30


@pytest.fixture(scope="module")
def classifiers(tmp_path_factory):
    folder = tmp_path_factory.mktemp("classifiers")
    job = ClassifierJob(classifier=TRAINING["classifier"], precision="fp32", seed=0)
    for domain, corpus in (("target", MEALS), ("source", FILMS)):
        train_classifier(job, corpus, STYLES, folder / domain, Hardware(CPU, False))
    return folder


@pytest.fixture
def untrained(classifiers):
    def make(name, device, seed=1):
        """A method and its material."""
        torch.manual_seed(seed)
        vocabulary = Vocabulary.build([texts(MEALS), texts(FILMS)], VocabularySettings())
        settings = METHODS[name].settings.parse(merge(TRAINING, BRIEF), "settings")
        target = encode(MEALS, vocabulary, STYLES)
        source = encode(FILMS, vocabulary, STYLES, SOURCE) if METHODS[name].uses_source else []
        shared = {domain: classifiers / domain for domain in METHODS[name].classifiers}
        material = Material(target, source, target, Check(lambda: Verdict((0,), {}), 100), seed, None, shared)
        return store.build(name, settings, vocabulary, STYLES).to(device), material

    return make


@pytest.fixture
def trained(untrained):
    def make(name, hardware, seed=1, checkpoint=None):
        """A briefly trained method, and its weights before training."""
        method, material = untrained(name, hardware.device, seed)
        before = {key: weight.clone() for key, weight in method.named_parameters()}
        train(method, method.phases(material), hardware, seed, checkpoint)
        return method, before

    return make


@pytest.mark.parametrize("name", METHODS)
@pytest.mark.parametrize(
    ("device", "bf16"),
    [
        ("cpu", False),
        ("cpu", True),
        *(pytest.param("cuda", each, marks=needs_cuda) for each in (False, True)),
    ],
)
def test_trains_every_parameter_and_reloads_with_the_same_outputs(trained, name, device, bf16, tmp_path):
    method, before = trained(name, Hardware(torch.device(device), bf16))
    assert [key for key, weight in method.named_parameters() if weight.equal(before[key])] == []
    outputs = method.transfer(texts(MEALS), TO)
    assert any(outputs)
    assert outputs == [method.transfer([text], [to])[0] for text, to in zip(texts(MEALS), TO, strict=True)]
    store.save(name, method, tmp_path / "model")
    moved = (tmp_path / "model").rename(tmp_path / "moved")
    assert store.load(moved).to(device).transfer(texts(MEALS), TO) == outputs


@pytest.mark.parametrize("name", METHODS)
@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_cuda)])
def test_the_seed_decides_the_weights(trained, name, device):
    hardware = Hardware.choose(device, "fp32")
    first, again, other = (trained(name, hardware, seed)[0].state_dict() for seed in (1, 1, 2))
    assert all(first[key].equal(again[key]) for key in first)
    assert all(first[key].equal(other[key]) == key.startswith("classifiers.") for key in first)


@pytest.mark.parametrize("name", METHODS)
def test_a_loss_and_its_gradients_read_nothing_back_from_the_device(untrained, name):
    """Tensors on the meta device have shapes and no values, so reading one back fails."""
    method, material = untrained(name, CPU)
    for phase in list(method.phases(material)):
        for update in phase.updates:
            method.to("meta").zero_grad()
            update.loss(phase.draw(0))["loss"].backward()
            assert any(weight.grad is not None and weight.grad.is_meta for weight in method.parameters())


@needs_cuda
@pytest.mark.parametrize("name", METHODS)
def test_a_step_never_waits_for_the_gpu(untrained, name):
    hardware = Hardware.choose("cuda")
    method, material = untrained(name, hardware.device)
    for phase in method.phases(material):
        # Compiling may wait, so the same batch goes first unwatched.
        train_step(phase, 1, hardware)
        torch.cuda.set_sync_debug_mode("error")
        try:
            losses = train_step(phase, 1, hardware)
        finally:
            torch.cuda.set_sync_debug_mode("default")
        assert all(loss.isfinite() for loss in losses.values())


def test_a_shared_classifier_says_the_same_under_another_vocabulary(classifiers):
    settings, found = ClassifierSettings(**TRAINING["classifier"]), []
    for domains in ([MEALS], [FILMS, MEALS]):
        vocabulary = Vocabulary.build(map(texts, domains), VocabularySettings())
        network = TextCnn(len(vocabulary), settings).eval()
        load_classifier(classifiers / "target", network, vocabulary)
        batch = Batch.of(encode(MEALS, vocabulary, STYLES))
        found.append(network(batch))
    torch.testing.assert_close(*found)
    assert (found[1] > 0).long().equal(batch.styles)


class Fatal(Checkpoint):
    """Saves at every chance, and the job dies each time."""

    def due(self):
        return True

    def save(self, *arguments):
        super().save(*arguments)
        raise KeyboardInterrupt


@pytest.mark.parametrize("name", METHODS)
def test_a_job_killed_in_every_phase_ends_with_the_same_weights(trained, name, tmp_path):
    hardware, deaths, resumed = Hardware(CPU, False), 0, None
    while resumed is None:
        try:
            resumed, _ = trained(name, hardware, checkpoint=Fatal(tmp_path / "model", "same"))
        except KeyboardInterrupt:
            deaths += 1
    assert deaths >= 3
    torch.testing.assert_close(resumed.state_dict(), trained(name, hardware)[0].state_dict(), rtol=0, atol=0)
