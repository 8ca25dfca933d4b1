"""Commands for a short stay on a machine with a GPU and no network. Start them through check.py."""

import argparse
import cProfile
import logging
import pstats
import shutil
import subprocess
import sys
import tarfile
from dataclasses import replace
from pathlib import Path

import torch
from gpu.check import KIT, ROOT
from gpu.jobs import brief
from gpu.side_by_side import side_by_side
from helpers import load_experiment, read_csv, shipped

from restyle.benchmarks.dast import Workload, restyle_work, speed_rows
from restyle.benchmarks.measure import seconds
from restyle.benchmarks.record import paper_settings, record_speed
from restyle.data.batches import encode
from restyle.data.corpus import Dataset, texts
from restyle.data.vectors import Vectors
from restyle.data.vocabulary import Vocabulary
from restyle.experiment.run import Run
from restyle.methods.base import Material
from restyle.methods.rls.generator import Generators
from restyle.methods.rls.method import Rls
from restyle.networks.settings import NetworkSettings
from restyle.planning.jobs import Jobs
from restyle.planning.layout import Layout
from restyle.settings import merge
from restyle.training.hardware import Hardware
from restyle.training.loop import stepper, train, unfreeze

WORK = ROOT / "build/gpu-work"
# The sizes of a rehearsal, whose figures mean nothing.
CLASSIFIER = {"embedding_size": 4, "filters": 4}
NETWORK = {"embedding_size": 4, "content_size": 6, "style_size": 2, "domain_size": 2}
# Enough for an RLS generator's sentences to end as real ones do.
PRETRAINING_STEPS = 1000


def prepared():
    """The target and the source of gpu.yaml, from the kit."""
    at = Layout("gpu", str(WORK / "results"))
    if not Path(at.root).exists():
        if not (KIT / "data.tar.xz").is_file():
            sys.exit(f"{KIT} has no data. Run `make gpu-kit` on a machine with a network, and bring it here.")
        with tarfile.open(KIT / "data.tar.xz") as archive:
            archive.extractall(WORK, filter="data")
    return Dataset(Path(at.data("yelp"))), Dataset(Path(at.source("imdb", "yelp")))


def workload(device):
    load = Workload.of(*prepared(), paper_settings())
    if device == "cpu":
        network = load.settings.network.model_copy(update=NETWORK)
        load = replace(load.with_settings(batch_size=4, network=network), test=load.test[:4])
    # A tenth of the sentences reaches each process sooner, and is more than the steps read.
    return replace(load, train=load.train[::10])


def graph(given):
    """Test the graph against the steps without it."""
    Hardware.choose(given.device)
    command = [sys.executable, "-m", "pytest", "tests/gpu/test_graph.py", "-v", "--tb=short"]
    with (given.out / "graph.txt").open("w") as file:
        status = subprocess.run(command, stdout=file, stderr=subprocess.STDOUT).returncode
    print(*(given.out / "graph.txt").read_text().splitlines()[-40:], sep="\n")
    return status


def benchmark(given):
    """Time paper.yaml's step and decoding, and add the rows to a copy of speed.csv."""
    shutil.copy(ROOT / "results/reference/speed.csv", given.out)
    hardware = Hardware.choose(given.device, "auto" if given.device == "cuda" else "fp32", threads=2)
    approximate, rounds = NetworkSettings(**shipped("cpu")["training"]["network"]), 5
    order = ["style", "decode", "reconstruction"]
    record_speed(given.out, speed_rows(workload(given.device), approximate, hardware, rounds, order))


def runs(given):
    """Train and score gpu.yaml's runs side by side. The same command goes on with those that are paused."""
    training = {"precision": given.precision, "cuda_graph": not given.no_graph}
    config = merge(shipped("gpu"), {"seeds": given.seeds, "device": given.device, "training": training})
    if given.device == "cpu":
        small = {"network": NETWORK, "classifier": CLASSIFIER, "selection": {"sentences": 8}}
        config = merge(config, {"training": small, "judges": {"style": CLASSIFIER, "domain": CLASSIFIER}})
    experiment = brief(config) if given.device == "cpu" else load_experiment(config)
    jobs = Jobs(experiment, Layout("gpu", str(WORK / given.device / given.precision)))
    names = [run.name for run in experiment.runs() if not given.only or run.name.split("_")[0] in given.only]
    if not names:
        sys.exit("--only takes the start of a run's name, such as dast or dast+neither.")
    paths = jobs.layout.data("yelp"), jobs.layout.source("imdb", "yelp")
    existing = {path: data.folder for path, data in zip(paths, prepared(), strict=True)}
    stem = given.out / f"runs-{given.precision}"
    states = side_by_side(jobs, names, existing, 60 * given.minutes, given.processes, stem)
    print(*(f"{state}: {name}" for name, state in states.items()), sep="\n")
    for row in read_csv(stem.with_suffix(".csv")) if stem.with_suffix(".csv").exists() else []:
        if row["direction"] == "both":
            print(
                row["run"], *(f"{key} {row[key]}" for key in ("s_acc", "hbleu", "g_score", "train_seconds"))
            )
    return "FAILED" in states.values()


def rls_step(hardware):
    """A step of paper.yaml's RLS on Yelp, with random word vectors and an untrained evaluator."""
    settings = load_experiment(shipped("paper")).settings(
        Run(method="rls", target="yelp", fraction=1, seed=1)
    )
    target, on_gpu = prepared()[0], hardware.device.type == "cuda"
    corpus = target.split("train")[:: 1 if on_gpu else 1000]
    vocabulary = Vocabulary.build([texts(corpus)], settings.vocabulary)
    torch.manual_seed(0)
    vectors = Vectors(vocabulary.words, torch.randn(len(vocabulary.words), settings.rls.vectors.size).numpy())
    vectors.save(WORK / "vectors", {})
    method, examples = Rls(settings, vocabulary, target.styles), encode(corpus, vocabulary, target.styles)
    material = Material(examples, [], [], None, 0, {"vectors": WORK / "vectors"}, [None, None])
    # Asking for the evaluator's first phase gives it the vectors.
    next(method.to(hardware.device).evaluator.pretraining(vectors, examples, examples, 0))
    pretraining = replace(
        next(Generators.phases(method, material)), steps=PRETRAINING_STEPS if on_gpu else 30
    )
    train(method, [pretraining], hardware, 0)
    phase = method.direction(material, 0)
    unfreeze(method, phase)
    return lambda step: stepper(phase, hardware)(step, phase.draw(step - 1))


def write_profile(work, device, path):
    """Write a step's time, its kernels and its Python functions, each from a step of its own."""
    work(1)
    with path.open("w") as file:
        print(f"A step takes {seconds(lambda: work(2), device):.4f} seconds.\n", file=file, flush=True)
        with torch.profiler.profile(acc_events=True) as kernels:
            seconds(lambda: work(3), device)
        order = "self_device_time_total" if device.type == "cuda" else "self_cpu_time_total"
        print(kernels.key_averages().table(order, row_limit=40, max_name_column_width=90), file=file)
        with cProfile.Profile() as python:
            seconds(lambda: work(4), device)
        pstats.Stats(python, stream=file).sort_stats("cumulative").print_stats(40)
    print(f"Wrote {path}.")


def profile(given):
    """Profile one step of RLS, and one style step of DAST."""
    hardware = Hardware.choose(given.device, given.precision)
    write_profile(rls_step(hardware), hardware.device, given.out / "profile-rls.txt")
    load = workload(given.device).with_settings(cuda_graph=not given.no_graph)
    write_profile(restyle_work("style", load, hardware), hardware.device, given.out / "profile-dast.txt")


def main():
    parser = argparse.ArgumentParser("check.py", description=__doc__)
    commands = parser.add_subparsers(required=True)
    for command in (graph, benchmark, runs, profile):
        own = commands.add_parser(command.__name__, help=command.__doc__, description=command.__doc__)
        own.set_defaults(command=command)
        own.add_argument("--device", choices=["cuda", "cpu"], default="cuda", help="cpu is a rehearsal")
        own.add_argument("--out", type=Path, default=ROOT / "results/gpu-visit", help="folder of results")
        if command in (runs, profile):
            own.add_argument("--precision", choices=["fp32", "tf32", "bf16"], default="fp32")
            own.add_argument("--no-graph", action="store_true")
        if command is runs:
            own.add_argument("--only", nargs="+", metavar="METHOD", help="such as dast or dast+neither")
            own.add_argument("--seeds", nargs="+", type=int, default=[1])
            own.add_argument("--minutes", type=float, default=6.5, help="training pauses after so many")
            own.add_argument("--processes", type=int, default=10)
    given = parser.parse_args()
    given.out.mkdir(parents=True, exist_ok=True)
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    sys.exit(given.command(given))


if __name__ == "__main__":
    main()
