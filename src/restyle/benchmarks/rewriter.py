"""The rewriter beside the plain `generate` of transformers, with the same model and the same search."""

import logging
from functools import partial
from pathlib import Path

from restyle.benchmarks.measure import alternate, compared, peak_memory_mb, reset_peak_memory, seconds
from restyle.data.corpus import Dataset
from restyle.methods import store
from restyle.methods.rewriter.method import Rewriter
from restyle.methods.rewriter.writer import Generating, Search, compiled_precision
from restyle.stages.outputs import requests
from restyle.text.conventions import conventional, from_tokens
from restyle.training.hardware import Hardware

log = logging.getLogger(__name__)

SENTENCES = 200


def rewriter_row(model: Path, target: Dataset, threads: int | None, rounds: int) -> dict[str, object]:
    """Each side's time includes the classifiers that rank its hypotheses."""
    hardware, method = Hardware.choose("cpu", "fp32", threads), store.load(model)
    assert isinstance(method, Rewriter)
    everything = list(zip(*requests(target), strict=True))
    chosen = everything[:: max(len(everything) // SENTENCES, 1)]
    asked = [(conventional(from_tokens(text)), method.style_number(to)) for text, to in chosen]
    outputs: dict[Search | None, list[str]] = {}

    def timed(search: Search | None) -> float:
        def work() -> None:
            found = method.ranking(search)(asked, float(method.weight), alternatives=False)
            outputs[search] = [proposals[0].text for proposals in found]

        return seconds(work, hardware.device)

    reset_peak_memory(hardware.device)
    timed(None)
    our_memory = peak_memory_mb(hardware.device)
    plain = Generating(method.writer, hardware.device)
    times = alternate([partial(timed, plain), partial(timed, None)], rounds)
    same = sum(first == second for first, second in zip(*outputs.values(), strict=True))
    log.info("rewriter: %d of %d outputs are the same on both sides", same, len(asked))
    return {
        "benchmark": "rewriter",
        **hardware.describe(),
        "exact": "false",
        **compared(times, len(asked)),
        "restyle_peak_mb": our_memory,
        "precision": compiled_precision(),
    }
