"""That the benchmarks compare like with like, and run. No test here depends on a time."""

import math

import pytest
import torch
from gpu.jobs import InThisProcess
from gpu.pretend import pretended_gpu
from grammar import write_experiment
from helpers import CPU, batch_of, load_experiment, read_csv

from restyle.benchmarks import dast as speed
from restyle.benchmarks.baseline import WIDTH, Baseline
from restyle.benchmarks.dast import Workload
from restyle.benchmarks.measure import alternate, compared
from restyle.benchmarks.record import SPEED_COLUMNS, paper_settings, record, scale_rows
from restyle.data.corpus import Dataset
from restyle.data.tokens import END
from restyle.data.vocabulary import Vocabulary
from restyle.methods.dast_family import DastSettings
from restyle.methods.dast_family.autoencoder import Pass
from restyle.methods.dast_family.dast import Dast
from restyle.networks.settings import NetworkSettings
from restyle.settings import merge
from restyle.training.hardware import Hardware

SMALL = DastSettings(
    network={"embedding_size": 4, "content_size": 6, "style_size": 3, "domain_size": 2, "dropout": 0},
    classifier={"embedding_size": 5, "filters": 7, "widths": [1, 2]},
    style={"greedy": True},
    batch_size=8,
)
BATCH = batch_of([4, 5, 6, 7], [9, 9, 5], [8, 4], [6], styles=[0, 0, 1, 1], domains=[0, 1, 0, 1])
VOCABULARY = Vocabulary(list("abcdef"))


def baseline_of(model):
    return Baseline(model, model.settings.style.optimiser, Hardware(CPU, False))


def small_paper():
    """The paper's step at tiny sizes, and without dropout."""
    sizes = SMALL.model_dump(include={"network", "classifier", "batch_size"}, exclude_defaults=True)
    return DastSettings(**merge(merge(paper_settings().model_dump(), sizes), {"classifier": {"dropout": 0}}))


@pytest.fixture(params=["hard", "paper"])
def model(request):
    model = Dast(SMALL if request.param == "hard" else small_paper(), VOCABULARY, ("negative", "positive"))
    model.network.output_bias.data[:END] = -100
    for classifier in model.classifiers.values():
        torch.nn.init.normal_(classifier.embedding.weight)
    return model


@pytest.mark.parametrize("with_style", [False, True])
def test_the_baseline_has_our_loss_and_gradients(model, with_style, monkeypatch):
    monkeypatch.setattr(torch, "multinomial", lambda soft, count: soft.argmax(1, keepdim=True))
    # Both kinds of Gumbel noise become the same for every word.
    monkeypatch.setattr(torch, "rand", lambda *shape, device: torch.full(shape, 1 / math.e))
    monkeypatch.setattr(torch.Tensor, "exponential_", lambda tensor: tensor.fill_(1))
    baseline = baseline_of(model)
    losses = baseline.loss(BATCH, with_style), model.loss(BATCH, with_style)["loss"]
    torch.testing.assert_close(*([loss, *torch.autograd.grad(loss, baseline.parameters)] for loss in losses))


@torch.no_grad()
def test_the_baseline_decodes_the_same_words(model):
    model.network.output_bias[END] = -100
    ours = model.network.generate(Pass(model, BATCH).start(BATCH.styles), torch.full((4,), WIDTH))
    assert baseline_of(model).decode(BATCH) == ours


def test_each_benchmark_has_a_row_for_each_precision_and_they_replace_only_this_machines(tmp_path):
    examples = [([4, 5, 6][: style + 2], style, domain) for style in (0, 1) for domain in (0, 1)]
    load = Workload(VOCABULARY, ("negative", "positive"), examples, examples, SMALL)
    rows = list(speed.speed_rows(load, NetworkSettings(tie_embeddings=True), Hardware(CPU, True), 1))
    path = tmp_path / "speed.csv"
    for each in (rows, [rows[0] | {"processor": "another"}], rows):
        record(path, each, ("processor",), SPEED_COLUMNS)
    assert path.read_text().startswith(
        "benchmark,device,processor,exact,baseline_per_second,restyle_per_second,ratio,"
    )
    other, *own = read_csv(path)
    assert other["processor"] == "another"
    kinds = [(exact, precision) for precision in ("fp32", "bf16") for exact in ("true", "false")]
    assert [(row["benchmark"], row["exact"], row["precision"]) for row in own] == [
        (name, *kind) for name in ("reconstruction", "style", "decode") for kind in kinds
    ][:-2]


def test_a_row_is_saved_before_the_next_is_measured(tmp_path):
    def rows():
        yield {"benchmark": "first"}
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        record(tmp_path / "speed.csv", rows(), ("benchmark",))
    assert [row["benchmark"] for row in read_csv(tmp_path / "speed.csv")] == ["first"]


def test_on_a_gpu_each_precision_has_both_baselines_and_fp32_a_row_without_the_graph(monkeypatch, caplog):
    """The baseline takes 12 seconds in fp32, 6 in TF32 and 3 in bf16, and restyle always takes 1."""
    clock = iter([12, 1, 1, 1, 12, 6, 1, 1, 12, 3, 1, 1])
    monkeypatch.setattr(speed, "ProcessPoolExecutor", lambda *_: InThisProcess())
    monkeypatch.setattr(speed, "_time", lambda team: next(clock))
    monkeypatch.setattr(speed, "STEPS_ON_A_GPU", 1)
    examples = [([4, 5], style, domain) for style in (0, 1) for domain in (0, 1)]
    load = Workload(VOCABULARY, ("negative", "positive"), examples, examples, small_paper())
    with pretended_gpu(), caplog.at_level("INFO", "restyle"):
        rows = list(speed.speed_rows(load, NetworkSettings(), Hardware.choose("cuda"), 1, ["style"]))
    columns = ("benchmark", "precision", "ratio", "same_precision_ratio", "samples")
    assert [tuple(map(row.get, columns)) for row in rows if row["exact"] == "true"] == [
        ("style", "fp32", 12, 12, "soft"),
        ("style, no graph", "fp32", 12, 12, "soft"),
        ("style", "tf32", 12, 6, "soft"),
        ("style", "bf16", 12, 3, "soft"),
    ]
    assert caplog.text.count("replayed as a CUDA graph") == 6


def test_jobs_that_share_a_device_count_together_and_take_as_long_as_the_slowest(monkeypatch):
    """Two jobs a side, of 3 and 4 seconds for the baseline and of 1 and 2 for restyle."""
    clock = iter([3, 4, 1, 2, 2, 1])
    monkeypatch.setattr(speed, "ProcessPoolExecutor", lambda *_: InThisProcess())
    monkeypatch.setattr(speed, "seconds", lambda work, device: next(clock))
    examples = [([4, 5], style, domain) for style in (0, 1) for domain in (0, 1)]
    load = Workload(VOCABULARY, ("negative", "positive"), examples, examples, SMALL)
    row, _ = speed.speed_rows(load, NetworkSettings(), Hardware(CPU, False), 1, ["style"], jobs=2)
    assert (row["benchmark"], row["ratio"]) == ("style, 2 jobs", 2)
    assert row["restyle_per_second"] == 2 * SMALL.batch_size / 2


def test_the_sides_take_turns_and_a_slow_round_leaves_the_ratio_alone():
    clock = iter([6, 2, 60, 20, 8, 2])
    times = alternate([clock.__next__] * 2, 3)
    assert compared(times, 80) == {
        "baseline_per_second": 10,
        "restyle_per_second": 40,
        "ratio": 3,
        "ratio_low": 3,
        "ratio_high": 4,
    }


def test_scale_prepares_two_sizes_and_trains_once(finished, tmp_path):
    experiment, results = load_experiment(write_experiment(tmp_path)), finished / "results/tiny"
    data = Dataset(results / "data/meals"), Dataset(results / "sources/films_meals")
    rows = list(
        scale_rows(experiment, experiment.runs()[-1], *data, results / "judges/style_meals", size=200)
    )
    assert [(row["job"], row["sentences"]) for row in rows[:2]] == [("prepare", 200), ("prepare", 2000)]
    assert [row["job"] for row in rows[2:]] == ["train"]
