"""DAST beside its baseline, on the same sentences.

Each side has its own process, so that its memory is its own and the baseline keeps PyTorch's defaults.
"""

import logging
import multiprocessing
import statistics
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, count, islice
from typing import Any

import torch
from torch.utils.flop_counter import FlopCounterMode

from restyle.benchmarks.measure import (
    alternate,
    compared,
    matrix_peak,
    peak_memory_mb,
    reset_peak_memory,
    seconds,
)
from restyle.benchmarks.workload import Work, Workload, baseline_work, restyle_work
from restyle.networks.settings import NetworkSettings
from restyle.training.allocator import keep_freed_memory
from restyle.training.hardware import Hardware

log = logging.getLogger(__name__)

BENCHMARKS = ("reconstruction", "style", "decode")
# The settings of the network that trade exactness for speed.
APPROXIMATIONS = ("tie_embeddings", "sampled_softmax")
# A GPU works on one step while the next is prepared, so a round there has several. The first is not timed.
STEPS_ON_A_GPU = 10
# On a CPU, a bf16 product needs a new kernel for each shape, and so many steps meet most of them.
WARM_UP_BF16 = 40


@dataclass
class _Side:
    """It lives in a worker's process."""

    work: Work
    hardware: Hardware
    steps: Iterator[int]
    peak: float
    operations: int | None = None

    def time(self) -> float:
        """The seconds of a step."""
        steps = list(islice(self.steps, STEPS_ON_A_GPU if self.hardware.device.type == "cuda" else 1))
        return seconds(lambda: [self.work(step) for step in steps], self.hardware.device) / len(steps)

    def report(self, times: list[float]) -> dict[str, Any]:
        share = self.operations and round(self.operations / statistics.median(times) / self.peak, 2)
        return {"share": share, "mb": peak_memory_mb(self.hardware.device), "on": self.hardware.describe()}


_side: _Side | None = None


def _start(
    make: Callable[..., Work], benchmark: str, load: Workload, hardware: Hardware, threads: int
) -> None:
    global _side
    _side = None
    hardware.set_up(threads)
    if make is restyle_work:
        keep_freed_memory()
    else:
        torch.use_deterministic_algorithms(False)
    peak = matrix_peak(hardware, min(len(load.vocabulary), 2048))
    reset_peak_memory(hardware.device)
    _side = _Side(make(benchmark, load, hardware), hardware, count(1), peak)
    if hardware.device.type == "cpu":  # The counter does not see inside cuDNN.
        with FlopCounterMode(display=False) as counter:
            _side.work(1)
        _side.operations = counter.get_total_flops()
    if hardware.device.type == "cuda":
        _side.time()
    elif hardware.bf16:
        for _ in range(WARM_UP_BF16):
            _side.time()


def _call(method: str, *arguments: object) -> Any:
    return getattr(_side, method)(*arguments)


def _ask(workers: Sequence[Executor], function: Callable[..., Any], *arguments: object) -> list[Any]:
    """All of them at once."""
    pending = [worker.submit(function, *arguments) for worker in workers]
    return [each.result() for each in pending]


def _time(workers: Sequence[Executor]) -> float:
    return max(_ask(workers, _call, "time"))


def speed_rows(
    load: Workload,
    approximate: NetworkSettings,
    hardware: Hardware,
    rounds: int,
    benchmarks: Sequence[str] = BENCHMARKS,
    jobs: int = 1,
) -> Iterator[dict[str, object]]:
    """For each benchmark an exact row in fp32, and one with `approximate`'s approximations in each precision.

    There is a row in bf16 only if `hardware` has that, and never for decoding. With several `jobs`, each
    side runs that many copies at once, and its speed is that of all together.
    """
    network = load.settings.network.model_copy(update=approximate.model_dump(include=set(APPROXIMATIONS)))
    quick = replace(load, settings=load.settings.model_copy(update={"network": network}))
    if hardware.device.type == "cuda":
        hardware = replace(hardware, device=torch.device("cuda", torch.cuda.current_device()))
    fp32, spawn = replace(hardware, bf16=False), multiprocessing.get_context("spawn")
    with ExitStack() as stack:
        teams = [
            [stack.enter_context(ProcessPoolExecutor(1, spawn)) for _ in range(jobs)]
            for _ in range(4 if hardware.bf16 else 3)
        ]
        # A process takes seconds to start, so all do that at once.
        _ask(list(chain(*teams)), torch.get_num_threads)
        for benchmark in benchmarks:
            sentences = len(load.test) if benchmark == "decode" else load.settings.batch_size
            sides = [(baseline_work, load, fp32), (restyle_work, load, fp32), (restyle_work, quick, fp32)]
            if hardware.bf16 and benchmark != "decode":
                sides.append((restyle_work, quick, hardware))
            busy = teams[: len(sides)]
            for team, (make, given, place) in zip(busy, sides, strict=True):
                _ask(team, _start, make, benchmark, given, place, torch.get_num_threads())
            times = alternate([partial(_time, team) for team in busy], rounds)
            baseline, *ours = (
                _ask(team, _call, "report", own)[0] for team, own in zip(busy, times, strict=True)
            )
            for (_, given, _), own, report in zip(sides[1:], times[1:], ours, strict=True):
                exact = given is load
                speeds = compared((times[0], own), jobs * sentences)
                kind = "exact" if exact else "approximate"
                log.info("%s, %s: %g times the baseline", benchmark, kind, speeds["ratio"])
                yield {
                    "benchmark": benchmark if jobs == 1 else f"{benchmark}, {jobs} jobs",
                    "exact": str(exact).lower(),
                    **speeds,
                    "baseline_share_of_peak": baseline["share"],
                    "restyle_share_of_peak": report["share"],
                    "baseline_peak_mb": baseline["mb"],
                    "restyle_peak_mb": report["mb"],
                    **report["on"],
                }
