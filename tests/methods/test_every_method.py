"""What every registered method must do."""

import pkgutil
import random

import pytest
import torch
from grammar import STYLES, TRAINING, sentence
from helpers import CPU, needs_cuda
from hub import needs_extra, write_models

from restyle.data.batches import SOURCE, Batch, encode
from restyle.data.corpus import Sentence, texts
from restyle.data.settings import VocabularySettings
from restyle.data.vectors import Vectors
from restyle.data.vocabulary import Vocabulary
from restyle.methods import method_names, registration, shared_jobs, store
from restyle.methods.base import Material, Method
from restyle.methods.rls.generator import Generators
from restyle.methods.rls.rewards import Evaluator
from restyle.methods.shared.style_classifier import load_classifier, train_classifier
from restyle.methods.work import Work
from restyle.networks.settings import ClassifierSettings
from restyle.networks.textcnn import TextCnn
from restyle.settings import merge
from restyle.toolkit.methods.editor.networks import Infiller, infiller_phase
from restyle.training.checkpoint import Checkpoint, save_weights
from restyle.training.hardware import Hardware
from restyle.training.loop import stepper, train
from restyle.training.phase import Validation, ValidationResult

# The methods that work on strings have tests of their own.
METHODS = {
    name: registration(name)
    for name in method_names()
    if issubclass(pkgutil.resolve_name(registration(name).implementation), Method)
}
BRIEF = {
    "network": {"dropout": 0.1, "sampled_softmax": 5},
    "reconstruction": {"steps": 28},
    "style": {"steps": 3, "greedy": False},
    "crossalign": {"head_start": 28, "steps": 3},
    "mds": {"steps": 53},
    "delete_retrieve": {"steps": 28, "salience": 3, "sampled_softmax": 5, "language_model": {"steps": 26}},
    "cyclerl": {"steps": 26, "classifier": {"steps": 26}, "neutraliser": {"steps": 3}, "cycle": {"steps": 2}},
    "smae": {"steps": 28, "write": 1, "sampled_softmax": 5, "detector": {"steps": 26}},
    "rls": {"generator": {"steps": 20}, "reinforce": {"steps": 27, "batch_size": 2, "rollouts": 1}},
    "restyle": {"filler": {"steps": 28, "sampled_softmax": 5}, "guide": {"source_steps": 3, "steps": 28}},
    "beam_width": 2,
}
RNG = random.Random(0)
MEALS, FILMS = (
    [Sentence(style, sentence(RNG, domain, style)[0]) for style in STYLES * 30]
    for domain in ("meals", "films")
)
TO = ["positive", "negative"] * 30
CHECK = Validation(lambda: ValidationResult((0,), {}), 100)
# Rewards are computed from text, so each step of reinforcement has to wait for the device.
NEVER_WAITING = [name for name in METHODS if name not in ("rls", "cyclerl")]
FROZEN = (
    "classifiers.",
    "evaluator.language_models.",
    "evaluator.vectors",
    "filler.",
    "guide.polarity",
    "abstention.",
    "weight",
)


@pytest.fixture(scope="module")
def classifiers(tmp_path_factory):
    folder = tmp_path_factory.mktemp("classifiers")
    settings = {"classifier": TRAINING["classifier"], "precision": "fp32", "seed": 0}
    for name, corpus in (("target_classifier", MEALS), ("source_classifier", FILMS)):
        train_classifier(Work(name, settings, folder / name, "cpu"), corpus, STYLES)
    return {path.name: path for path in folder.iterdir()}


def settings_of(name, **changes):
    kind = METHODS[name].settings
    return kind.parse(kind.own(merge(merge(TRAINING, BRIEF), changes)), "settings")


def vocabulary_of(name):
    return Vocabulary.build([texts(MEALS), texts(FILMS * METHODS[name].uses_source)], VocabularySettings())


@pytest.fixture(scope="module")
def stages(tmp_path_factory):
    """What RLS starts from, pre-trained on the GPU if there is one. Its word vectors are random."""
    folder, settings, vocabulary = tmp_path_factory.mktemp("stages"), settings_of("rls"), vocabulary_of("rls")
    torch.manual_seed(0)
    vectors = Vectors(vocabulary.words, torch.randn(len(vocabulary.words), settings.rls.vectors.size).numpy())
    vectors.save(folder / "vectors", {})
    hardware, examples = Hardware.choose("auto", "fp32"), encode(MEALS, vocabulary, STYLES)
    evaluator, method = (
        kind(settings, vocabulary, STYLES).to(hardware.device) for kind in (Evaluator, Generators)
    )
    train(evaluator, evaluator.pretraining(vectors, examples, examples, 0), hardware, 0)
    stages = {stage: folder / stage for stage in shared_jobs("rls")}
    material = Material(examples, [], examples, CHECK, 0, stages=stages, selection_to=[CHECK] * 2)
    train(method, method.phases(material), hardware, 0)
    save_weights(evaluator, stages["evaluator"])
    save_weights(method.generators, stages["generator"])
    return stages


@pytest.fixture(scope="module")
def filler(tmp_path_factory):
    """What the method restyle starts from, trained on the GPU if there is one."""
    folder, vocabulary = tmp_path_factory.mktemp("filler"), vocabulary_of("restyle")
    settings, hardware = settings_of("restyle").restyle.filler, Hardware.choose("auto", "fp32")
    torch.manual_seed(0)
    network = Infiller(len(vocabulary), settings).to(hardware.device)
    target, source = encode(MEALS, vocabulary, STYLES), encode(FILMS, vocabulary, STYLES, SOURCE)
    train(network, [infiller_phase(network, target, source, settings, 0)], hardware, 0)
    save_weights(network, folder)
    return folder


@pytest.fixture
def untrained(classifiers, stages, filler):
    def make(name, device, seed=1, **changes):
        """A method and its material."""
        if name == "rls":
            pytest.importorskip("ot", reason="RLS needs the library POT")
        torch.manual_seed(seed)
        vocabulary, settings = vocabulary_of(name), settings_of(name, **changes)
        target = encode(MEALS, vocabulary, STYLES)
        source = encode(FILMS, vocabulary, STYLES, SOURCE) if METHODS[name].uses_source else []
        shared = classifiers | stages | {"filler": filler}
        material = Material(target, source, target, CHECK, seed, shared, [CHECK] * 2)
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
    learnt = [key for key in first if first[key].is_floating_point()]
    assert all(first[key].equal(other[key]) == key.startswith(FROZEN) for key in learnt)


@pytest.mark.parametrize("name", NEVER_WAITING)
def test_a_loss_and_its_gradients_read_nothing_back_from_the_device(untrained, name):
    """Tensors on the meta device have shapes and no values, so reading one back fails."""
    method, material = untrained(name, CPU)
    for phase in list(method.phases(material)):
        for update in phase.updates:
            method.to("meta").zero_grad()
            update.loss(phase.draw(0))["loss"].backward()
            assert any(weight.grad is not None and weight.grad.is_meta for weight in method.parameters())


@needs_cuda
@pytest.mark.parametrize("name", NEVER_WAITING)
def test_a_step_never_waits_for_the_gpu(untrained, name):
    hardware = Hardware.choose("cuda")
    method, material = untrained(name, hardware.device)
    for phase in method.phases(material):
        # Setting up may wait, so the same batch goes first unwatched.
        take_step = stepper(phase, hardware)
        take_step(1, phase.draw(0))
        torch.cuda.set_sync_debug_mode("error")
        try:
            losses = take_step(1, phase.draw(0))
        finally:
            torch.cuda.set_sync_debug_mode("default")
        assert all(loss.isfinite() for loss in losses.values())


def test_a_shared_classifier_says_the_same_under_another_vocabulary(classifiers):
    settings, found = ClassifierSettings(**TRAINING["classifier"]), []
    for domains in ([MEALS], [FILMS, MEALS]):
        vocabulary = Vocabulary.build(map(texts, domains), VocabularySettings())
        network = TextCnn(len(vocabulary), settings).eval()
        load_classifier(classifiers, "target", network, vocabulary)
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
@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_cuda)])
def test_a_job_killed_in_every_phase_ends_with_the_same_weights(trained, name, device, tmp_path):
    hardware, deaths, resumed = Hardware.choose(device, "fp32"), 0, None
    while resumed is None:
        try:
            resumed, _ = trained(name, hardware, checkpoint=Fatal(tmp_path / "model", "same"))
        except KeyboardInterrupt:
            deaths += 1
    assert deaths >= 3
    torch.testing.assert_close(resumed.state_dict(), trained(name, hardware)[0].state_dict(), rtol=0, atol=0)


@needs_extra
@pytest.mark.parametrize(
    ("device", "precision"),
    [("cpu", "fp32"), ("cpu", "bf16"), pytest.param("cuda", "bf16", marks=needs_cuda)],
)
def test_pretrained_networks_learn_and_go_on_after_being_killed(untrained, tmp_path, device, precision):
    hardware = Hardware.choose(device, precision)
    changes = {"restyle": {"pretrained": write_models(tmp_path)}, "precision": precision}

    def run(checkpoint=None):
        method, material = untrained("restyle", hardware.device, **changes)
        return method, train(method, method.phases(material), hardware, 1, checkpoint).rows

    whole, rows = run()
    for phase in ("pretrained classifier", "pretrained language model"):
        first, last = (row["loss"] for row in rows if row["phase"] == phase)
        assert last < first
    deaths, resumed = 0, None
    while resumed is None:
        try:
            resumed, _ = run(Fatal(tmp_path / "model", "same"))
        except KeyboardInterrupt:
            deaths += 1
    assert deaths >= 7
    torch.testing.assert_close(resumed.state_dict(), whole.state_dict(), rtol=0, atol=0)
    assert resumed.transfer(texts(MEALS), TO) == whole.transfer(texts(MEALS), TO) != texts(MEALS)
