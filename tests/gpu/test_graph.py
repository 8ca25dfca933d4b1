"""The step of fixed shapes, and its replay as a CUDA graph: on the GPU, or else on a pretended one."""

import json
import logging
import random
from contextlib import chdir, nullcontext
from dataclasses import replace
from pathlib import Path

import pytest
import torch
from gpu.jobs import InterruptedRunner, brief
from gpu.pretend import pretended_gpu
from gpu.tracing import Trace
from grammar import NOUNS, STYLES, write_domain, write_experiment
from helpers import CPU, load_experiment

from restyle.data.batches import SOURCE, TARGET, Sampler, fixed
from restyle.data.tokens import END, PAD, SPECIALS, START
from restyle.data.vocabulary import Vocabulary
from restyle.methods import registration, store
from restyle.methods.base import Material
from restyle.metrics.classifier_judge import LstmClassifier
from restyle.metrics.settings import LstmSettings
from restyle.networks.gru import Noise, packing
from restyle.networks.seq2seq import corrupted
from restyle.networks.settings import ClassifierSettings
from restyle.networks.softmax import draw_candidates, draw_padded_candidates
from restyle.networks.textcnn import TextCnn
from restyle.planning.jobs import Jobs
from restyle.planning.provenance import Provenance
from restyle.plugins import Dast
from restyle.settings import merge
from restyle.training import loop
from restyle.training.graph import GraphedStep
from restyle.training.hardware import Hardware
from restyle.training.loop import stepper, train, unfreeze
from restyle.training.phase import Validation, ValidationResult, classifier_phase

REAL = torch.cuda.is_available()
FAMILY = ["controlgen", "finetune", "dast-c", "dast"]
VOCABULARY = Vocabulary([f"w{number}" for number in range(90)])
# A graph has its rate in fp32, which holds these rates exactly.
SCHEDULE = {"learning_rate": 2**-7, "warm_up": 0.5, "cool_down": 0.5, "clip": 1}
SMALL = {
    "network": {"embedding_size": 4, "content_size": 6, "style_size": 3, "domain_size": 2, "dropout": 0.2},
    "classifier": {
        "embedding_size": 5,
        "filters": 7,
        "widths": [1, 3],
        "steps": 4,
        "batch_size": 4,
        "optimiser": SCHEDULE,
    },
    "reconstruction": {"steps": 2, "optimiser": SCHEDULE},
    "style": {"steps": 4, "weight": "auto", "temperature": 0.5, "optimiser": SCHEDULE},
    "batch_size": 8,
    "cuda_graph": True,
}
AUTHORS = {
    "network": {"glorot": True, "padded_encoder": True},
    "style": {"soft": True, "classifier_dropout": True, "keep_moments": True},
}
# Every other setting that changes what a step does.
OTHERS = {
    "network": {"tie_embeddings": True, "reverse_input": True, "sampled_softmax": 2},
    "classifier": {"word_dropout": 0.3},
    "reconstruction": {"noise": 0.3},
    "style": {"greedy": True},
    "pair_weight": 0.5,
    "domain_vectors": False,
    "domain_classifiers": False,
}
STEPS = [
    *(pytest.param(name, AUTHORS, id=f"{name}-soft") for name in FAMILY),
    pytest.param("dast", {}, id="dast-hard"),
    pytest.param("dast", OTHERS, id="dast-others"),
]


@pytest.fixture
def gpu():
    with nullcontext() if REAL else pretended_gpu():
        yield Hardware.choose("cuda", "fp32")


def sentences(domain):
    rng = random.Random(domain)
    words = range(len(SPECIALS), len(VOCABULARY))
    return [(rng.choices(words, k=rng.randint(1, 5)), style, domain) for style in (0, 1) * 12]


def untrained(name, changes, device):
    """A method and its phases. Every check on dev is the best so far, and raises the style weight."""
    kind, ranks = registration(name).settings, iter(range(99))
    torch.manual_seed(0)
    method = store.build(name, kind(**kind.own(merge(SMALL, changes))), VOCABULARY, STYLES)
    for classifier in method.classifiers.values():
        torch.nn.init.normal_(classifier.embedding.weight)
    # Hard samples then end at various places.
    method.network.output_bias.data[END] = 3
    target, source = sentences(TARGET), sentences(SOURCE)
    pairs = [(*given, [*wanted, 9]) for given, (wanted, _, _) in zip(source, target, strict=True)]
    check = Validation(lambda: ValidationResult((next(ranks),), {"dev_s_acc": 0}), 2)
    return method.to(device), method.phases(Material(target, source, [], check, 0, pairs=pairs))


def on_fixed_batches(phase, hardware):
    """The same phase without a graph. Each step is computed afresh, in the same shapes."""

    def draw(step):
        return fixed(phase.draw(step), phase.graph_width, lambda tensor: tensor.to(hardware.device))

    return replace(phase, draw=draw, graph_width=0, counted=False)


def share_noise(network):
    """Give a packed word the random numbers that it has among the padded ones, and no dropout."""
    sample, uniform = network.sample, torch.rand(9, 8, 96, dtype=torch.double).to(network.embedding.device)

    def with_noise(state, limits, words, temperature, greedy, soft, width):
        rows, positions, _ = packing(torch.full((len(limits),), width) if width else limits)
        ones = (uniform.new_ones(len(rows), size) for size in (4, 11))
        noise = Noise(*ones, uniform[positions, rows, : len(words.words) if soft else 1])
        network.draw_noise = lambda *_: noise
        return sample(state, limits, words, temperature, greedy, soft, width)

    network.sample = with_noise


@pytest.mark.parametrize("name", FAMILY)
@pytest.mark.parametrize("soft", [False, True], ids=["hard", "soft"])
@pytest.mark.parametrize(
    "changes",
    [
        {"network": {"padded_encoder": True}},
        {"network": {"tie_embeddings": True, "reverse_input": True}, "pair_weight": 0.5},
    ],
    ids=["padded", "pairs"],
)
@pytest.mark.parametrize("device", ["cpu", *["cuda"] * REAL])
def test_the_fixed_step_has_the_packed_steps_loss_and_gradients(name, soft, changes, device):
    method, phases = untrained(
        name, merge(changes, {"network": {"dropout": 0}, "style": {"soft": soft}}), device
    )
    share_noise(method.double().network)
    for phase in phases:
        unfreeze(method, phase)
        [update], drawn, found = phase.updates, phase.draw(0), []
        for batch in (drawn, fixed(drawn, 8, lambda tensor: tensor.to(device))):
            losses = update.loss(batch)
            found.append([losses, torch.autograd.grad(losses["loss"], update.parameters)])
        torch.testing.assert_close(*found, rtol=1e-10, atol=1e-12)
    assert found[0][0]["style"] > 0


@pytest.mark.parametrize("network", [TextCnn, LstmClassifier])
def test_a_classifier_has_the_same_odds_for_a_fixed_batch(network):
    settings = ClassifierSettings(**SMALL["classifier"]) if network is TextCnn else LstmSettings(size=3)
    classifier, batch = network(len(VOCABULARY), settings).eval(), Sampler(sentences(TARGET), 8, 0)(0)
    torch.testing.assert_close(classifier(fixed(batch, 8, torch.clone)), classifier(batch))


def test_the_gpus_one_convolution_gives_the_odds_and_gradients_of_the_cpus_several(gpu):
    classifier = TextCnn(len(VOCABULARY), ClassifierSettings(**SMALL["classifier"])).double().eval()
    batch, found = Sampler(sentences(TARGET), 8, 0)(0), []
    for device in (CPU, gpu.device):
        odds = classifier.to(device)(batch)
        gradients = torch.autograd.grad(odds.sum(), list(classifier.parameters()))
        found.append([each.cpu() for each in (odds, *gradients)])
    torch.testing.assert_close(*found)


def test_a_sentence_is_never_cut_to_the_graphs_width():
    with pytest.raises(ValueError, match="has 5 words"):
        fixed(Sampler(sentences(TARGET), 24, 0)(0), 4, torch.clone)


@pytest.mark.parametrize("size", [20, 500])
def test_a_padded_shortlist_has_the_words_and_corrections_of_a_plain_one(size):
    needed = torch.tensor([17, 9, 17, PAD])
    plain, _, wanted = draw_candidates(size, needed, 3)
    words, place, correction = draw_padded_candidates(size, needed, 3)
    certain = [*range(len(SPECIALS) + 3), 9, 17]
    assert words[: len(certain)].tolist() == plain[: len(certain)].tolist() == certain
    torch.testing.assert_close(correction[: len(plain)], wanted)
    assert correction[len(plain) :].isneginf().all()
    assert place[words].tolist() == list(range(len(words)))


def test_noise_on_the_gpu_draws_evenly_from_the_batchs_words(gpu):
    inputs = torch.tensor([[START, 5, 6, 7], [START, 8, PAD, PAD]]).repeat(1000, 1)
    noisy, is_word = corrupted(inputs.to(gpu.device), 0.5).cpu(), inputs > END
    assert noisy[~is_word].equal(inputs[~is_word])
    shares = noisy[inputs == 5].bincount() / 1000
    assert shares.tolist() == pytest.approx([0] * 5 + [0.625] + [0.125] * 3, abs=0.04)


def assert_same(*found):
    # A real graph may get other kernels than the steps outside it.
    torch.testing.assert_close(*found, **({"rtol": 1e-3, "atol": 1e-4} if REAL else {"rtol": 0, "atol": 0}))


@pytest.mark.parametrize(
    ("name", "changes", "precision"),
    [
        *(pytest.param(*each.values, "fp32", id=each.id) for each in STEPS),
        *(pytest.param("dast", AUTHORS, each, id=each) for each in ("tf32", "bf16")),
    ],
)
def test_a_step_replayed_on_other_batches_rates_and_weights_gives_the_eager_result(
    gpu, name, changes, precision, monkeypatch
):
    monkeypatch.setattr(loop, "REPORT_EVERY", 3)
    hardware, found = Hardware.choose("cuda", precision), []
    for graphed in (True, False):
        method, phases = untrained(name, changes, hardware.device)
        eager = (on_fixed_batches(phase, hardware) for phase in phases)
        rows = train(method, phases if graphed else eager, hardware, 1).rows
        found.append([method.state_dict(), [row | {"phase": 0} for row in rows]])
    assert_same(*found)
    assert len({row["style_weight"] for row in rows[-3:]}) == 2


def test_the_fused_step_in_bf16_has_nearly_the_gradients_of_fp32(gpu):
    changes, found = {"network": {"dropout": 0}, "style": {"classifier_dropout": False}}, []
    for precision in ("fp32", "bf16"):
        hardware = Hardware.choose("cuda", precision)
        method, (_, phase) = untrained("dast", merge(AUTHORS, changes), hardware.device)
        unfreeze(method, phase)
        torch.manual_seed(1)
        with hardware.autocast():
            losses = phase.updates[0].loss(on_fixed_batches(phase, hardware).draw(0))
        # The style loss has the smaller gradients, so it is scaled up.
        loss = losses["reconstruction"] + 100 * losses["style"]
        found.append(torch.autograd.grad(loss, phase.updates[0].parameters))
    assert max((mixed - exact).norm() / exact.norm() for exact, mixed in zip(*found, strict=True)) < 0.2


@pytest.mark.parametrize("network", [TextCnn, LstmClassifier])
def test_a_judges_replayed_step_gives_the_eager_result(gpu, network):
    found = []
    settings = (
        ClassifierSettings(**SMALL["classifier"])
        if network is TextCnn
        else LstmSettings(size=3, steps=4, optimiser=SCHEDULE)
    )
    for graphed in (True, False):
        torch.manual_seed(0)
        judge = network(len(VOCABULARY), settings).to(gpu.device)
        phase = classifier_phase("judge", judge, Sampler(sentences(TARGET), 4, 0), settings, cuda_graph=True)
        train(judge, [phase if graphed else on_fixed_batches(phase, gpu)], gpu, 1)
        found.append(judge.state_dict())
    assert_same(*found)


def traced_steps(method, phase, hardware):
    """The traces of three steps, after one in which Adam has made its moments."""
    unfreeze(method, phase)
    for step in range(4):
        batch = phase.draw(step)
        with Trace() as trace:
            phase.apply_updates(batch, hardware)
        if step:
            yield trace


@pytest.mark.parametrize(("name", "changes"), STEPS)
def test_every_batch_has_the_same_operations_and_shapes_and_nothing_is_read_back(gpu, name, changes):
    method, phases = untrained(name, changes, gpu.device)
    for phase in phases:
        first, *others = traced_steps(method, on_fixed_batches(phase, gpu), gpu)
        assert [each.shapes() for each in others] == [first.shapes()] * 2
        assert first.readings() == []


def test_the_packed_step_changes_its_shapes_and_reads_values():
    method, phases = untrained("dast", AUTHORS, CPU)
    first, second, _ = traced_steps(method, list(phases)[-1], Hardware(CPU, False))
    assert first.shapes() != second.shapes() and first.readings()


def test_the_packed_step_cannot_be_replayed():
    """A failed capture may spoil a real GPU for the other tests."""
    with pretended_gpu():
        hardware = Hardware.choose("cuda", "fp32")
        *_, phase = untrained("dast", AUTHORS, hardware.device)[1]
        packed = replace(phase.updates[0], loss=lambda _: phase.updates[0].loss(phase.draw(0)))
        with pytest.raises(RuntimeError, match="A graph would freeze"):
            stepper(replace(phase, updates=[packed]), hardware)(1, phase.draw(0))


def test_only_a_gpu_replays_and_only_the_steps_of_a_class_that_says_so(gpu):
    method, phases = untrained("dast", {"style": {"weight": 1}}, gpu.device)
    phase = next(phases)
    assert isinstance(stepper(phase, gpu), GraphedStep)
    assert not isinstance(stepper(phase, Hardware(CPU, False)), GraphedStep)
    plug_in = type("PlugIn", (Dast,), {})(method.settings, VOCABULARY, STYLES)
    assert not next(plug_in.phases(Material(sentences(TARGET), [], [], None, 0))).graph_width


def tiny(folder, **training):
    datasets = {domain: write_domain(folder / "small", domain, 100, 6) for domain in NOUNS}
    config = write_experiment(folder, datasets=datasets)
    changes = {"training": training, "judges": {"strength": {"size": 8}}}
    return merge(config, changes)


def test_every_kind_of_job_replays_and_resumes_to_the_same_weights(gpu, tmp_path, caplog):
    config = tiny(tmp_path, cuda_graph=True, precision="tf32", style={"keep_moments": True})
    experiment, weights = brief(config), []
    run = next(run for run in experiment.runs() if run.method == "dast")
    for name in ("killed", "whole"):
        (tmp_path / name).mkdir()
        with chdir(tmp_path / name), caplog.at_level(logging.INFO, "restyle"):
            runner = InterruptedRunner(experiment, "cuda", killed_after=1 if name == "killed" else None)
            runner.make(runner.jobs.layout.judge("strength", "meals"))
            record = json.loads((runner.run(run) / "run.json").read_text())
            weights.append({path: path.read_bytes() for path in Path().rglob("*.safetensors")})
            assert Jobs(brief(merge(config, {"training": {"cuda_graph": False}}))).is_trained(run.name)
        assert runner.resumed == (7 if name == "killed" else 0)
    assert weights[0] == weights[1] and len(weights[0]) == 6
    assert caplog.text.count("replayed as a CUDA graph") >= 3 * 7
    assert (record["hardware"]["precision"], record["settings"]["cuda_graph"]) == ("tf32", True)


def test_the_setting_reaches_the_judges_and_makes_nothing_out_of_date(tmp_path):
    configs = (tiny(tmp_path), tiny(tmp_path, cuda_graph=True))
    off, on = (
        Jobs(load_experiment(merge(each, {"judges": {"domain": {"cuda_graph": False}}}))) for each in configs
    )
    assert (on.experiment.judges.style.cuda_graph, on.experiment.judges.domain.cuda_graph) == (True, False)
    paths = [path for path, job in on.by_output.items() if job.kind in ("judge", "shared", "train")]
    assert [Provenance(on).present(path) for path in paths] == [
        Provenance(off).present(path) for path in paths
    ]
