"""Every method, or the speed benchmark, at the papers' sizes on made-up text. It prints a Markdown table."""

import logging
import random
import sys
import time
import traceback
from contextlib import chdir
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory

from gpu.experiment import every_method
from gpu.jobs import InterruptedRunner
from grammar import ADJECTIVES, STYLES
from helpers import shipped

from restyle.benchmarks.dast import Workload, speed_rows
from restyle.benchmarks.measure import peak_memory_mb, reset_peak_memory
from restyle.benchmarks.record import paper_settings
from restyle.data.corpus import Dataset
from restyle.installed import PRETRAINED
from restyle.networks.settings import NetworkSettings
from restyle.training.hardware import Hardware, find_device

WORDS = [f"w{number}" for number in range(22_000)]
SENTENCES, HELD_OUT, ROUNDS = 12_000, 16, 5


def write_domain(folder, domain):
    """Sentences of 5 to 15 words, as Yelp's are, with enough different words to fill a vocabulary."""
    rng, parts = random.Random(domain), {"train": [], "dev": [], "test": []}
    weights = list(accumulate(1 / (rank + 300) for rank in range(len(WORDS))))
    for style in STYLES:
        for split, own in parts.items():
            lines = [
                " ".join(
                    [
                        *rng.choices(WORDS, cum_weights=weights, k=rng.randint(4, 14)),
                        rng.choice(ADJECTIVES[style]),
                    ]
                )
                for _ in range(SENTENCES if split == "train" else HELD_OUT)
            ]
            path = folder / f"{domain}.{split}.{style}.txt"
            path.write_text("\n".join(lines) + "\n")
            own.append({"path": str(path), "style": style})
    return {
        "label": domain.title(),
        "styles": list(STYLES),
        "pools": {"all": {"parts": parts.pop("train"), "note": "made up"}},
        **parts,
    }


def paper_sized(folder):
    paper = shipped("paper")
    config = {
        "name": "check",
        "methods": [],
        "sources": ["films"],
        "targets": ["meals"],
        "fractions": [1],
        "datasets": {domain: write_domain(folder, domain) for domain in ("meals", "films")},
        "training": paper["training"],
        "overrides": [each for each in paper["overrides"] if each["when"].keys() == {"method"}],
    }
    return every_method(config, folder)


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def methods(runner, device):
    row("Run", "Result", "Times resumed", "Seconds", "Peak MB")
    row("---", "---", "--:", "--:", "--:")
    failed = False
    for run in runner.experiment.runs():
        began, runner.resumed, result = time.monotonic(), 0, "passed"
        reset_peak_memory(device)
        try:
            runner.run(run)
        except ModuleNotFoundError as error:
            result = f"skipped, without {error.name}"
        except Exception as error:
            traceback.print_exc()
            failed, result = True, f"FAILED: {error!r:.200}".replace("|", "/")
        row(run.name, result, runner.resumed, round(time.monotonic() - began), peak_memory_mb(device))
    if not PRETRAINED.installed():
        row(
            "rewriter, prompted, restyle+pretrained",
            "skipped, as transformers is missing or too old",
            "",
            "",
            "",
        )
    return failed


def speed(runner, device):
    hardware = Hardware.choose(device.type)
    data = (Dataset(runner.make(runner.jobs.layout.data(name))) for name in ("meals", "films"))
    load = Workload.of(*data, paper_settings())
    load, rounds = replace(load, test=load.train[:1000]), ROUNDS
    if device.type == "cpu":
        # A rehearsal, whose figures mean nothing.
        load, rounds = replace(load.with_settings(batch_size=4), test=load.test[:4]), 1
    columns = (
        "benchmark",
        "exact",
        "precision",
        "restyle_per_second",
        "ratio",
        "ratio_low",
        "ratio_high",
        "same_precision_ratio",
        "restyle_peak_mb",
    )
    row(*columns)
    row(*["---"] * len(columns))
    for found in speed_rows(load, NetworkSettings(**shipped("cpu")["training"]["network"]), hardware, rounds):
        row(*map(found.get, columns))


if __name__ == "__main__":
    part, name = sys.argv[1:]
    logging.disable(logging.INFO)
    with TemporaryDirectory() as folder, chdir(folder):
        runner = InterruptedRunner(paper_sized(Path(folder)), name)
        sys.exit(bool({"methods": methods, "speed": speed}[part](runner, find_device(name))))
