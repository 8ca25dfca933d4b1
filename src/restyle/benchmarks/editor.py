"""The editor's search beside the released one, with the same trained model."""

import logging
from functools import partial
from pathlib import Path

import torch

from restyle.benchmarks.measure import alternate, compared, seconds
from restyle.benchmarks.plain_search import PlainSearch
from restyle.data.batches import TARGET, by_length
from restyle.data.corpus import Dataset
from restyle.methods import store
from restyle.methods.editor.method import Editor
from restyle.methods.editor.search import Search
from restyle.stages.outputs import requests
from restyle.training.hardware import Hardware

log = logging.getLogger(__name__)


@torch.no_grad()
def editor_row(model: Path, target: Dataset, threads: int | None, rounds: int) -> dict[str, object]:
    """A round transfers the whole test set. The row is exact only if both sides write the same."""
    hardware, method = Hardware.choose("cpu", "fp32", threads), store.load(model)
    assert isinstance(method, Editor)
    asked = [
        (method.vocabulary.encode(text), method.style_number(to), TARGET)
        for text, to in zip(*requests(target), strict=True)
    ]
    parts = method.filler, method.guide, method.settings.restyle.search, float(method.weight)
    outputs: dict[type[Search], list[list[int]]] = {}

    def transfer(kind: type[Search]) -> None:
        outputs[kind] = [words for _, batch in by_length(asked) for words in kind(*parts)(batch)]

    sides = [partial(seconds, partial(transfer, kind), hardware.device) for kind in (PlainSearch, Search)]
    times = alternate(sides, rounds)
    differing = sum(first != second for first, second in zip(*outputs.values(), strict=True))
    log.info("editor: %d of %d outputs differ between the sides", differing, len(asked))
    return {
        "benchmark": "editor",
        "exact": str(not differing).lower(),
        **compared(times, len(asked)),
        **hardware.describe(),
    }
