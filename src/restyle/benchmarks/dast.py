"""DAST's training and decoding, timed beside a plain PyTorch baseline on the same sentences.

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
from typing import Any, NamedTuple, Self

import torch
from torch.utils.flop_counter import FlopCounterMode

from restyle.benchmarks.baseline import WIDTH, Baseline
from restyle.benchmarks.measure import (
    alternate,
    compared,
    matrix_peak,
    peak_memory_mb,
    reset_peak_memory,
    seconds,
)
from restyle.data.batches import SOURCE, Example, Sampler, by_length, encode
from restyle.data.corpus import Dataset, texts
from restyle.data.settings import VocabularySettings
from restyle.data.tokens import END, SPECIALS
from restyle.data.vocabulary import Vocabulary
from restyle.methods.dast_family import DastSettings
from restyle.methods.dast_family.autoencoder import Pass
from restyle.methods.dast_family.dast import Dast
from restyle.networks.settings import NetworkSettings, OptimiserSettings, Precision
from restyle.training.gpus import keep_freed_memory
from restyle.training.hardware import Hardware
from restyle.training.loop import stepper, unfreeze
from restyle.training.phase import Phase, Update

# Does one round's work, given the round's number from 1.
Work = Callable[[int], object]

# The benchmark `step` has the sizes that a CPU can train. They are fixed, so that its rows stay comparable.
SMALL = DastSettings.parse(
    {
        "network": {
            "embedding_size": 128,
            "content_size": 320,
            "style_size": 48,
            "domain_size": 16,
            "dropout": 0.25,
        },
        "classifier": {"embedding_size": 64, "widths": [1, 2, 3], "filters": 64},
        "style": {"temperature": 2, "greedy": True},
        "batch_size": 64,
    },
    "settings of the benchmark",
)

SMALL_VOCABULARY = 12_000

log = logging.getLogger(__name__)

BENCHMARKS = ("reconstruction", "style", "decode")

# The settings of the network that trade exactness for speed.
APPROXIMATIONS = ("tie_embeddings", "sampled_softmax")

# A GPU works on one step while the next is prepared, so a round there has several. The first is not timed.
STEPS_ON_A_GPU = 10

# On a CPU, a bf16 product needs a new kernel for each shape, and so many of our steps meet most of them.
WARM_UP_BF16 = 40


@dataclass(frozen=True)
class Workload:
    """The sentences and settings that both sides are timed on."""

    vocabulary: Vocabulary
    styles: tuple[str, ...]
    train: list[Example]
    test: list[Example]
    settings: DastSettings

    @classmethod
    def of(cls, target: Dataset, source: Dataset, settings: DastSettings, words: int = 20_000) -> Self:
        """Encode two data sets, without the sentences that the baseline's padding cannot hold."""
        own, other = target.split("train"), source.split("train")
        commonest = Vocabulary.build([texts(own), texts(other)], VocabularySettings()).words
        vocabulary, styles = Vocabulary(commonest[: words - len(SPECIALS)]), target.styles
        train = encode(own, vocabulary, styles) + encode(other, vocabulary, styles, SOURCE)
        test = encode(target.split("test"), vocabulary, styles)
        train, test = ([example for example in each if len(example[0]) < WIDTH] for each in (train, test))
        return cls(vocabulary, styles, train, test, settings)

    def model(self, benchmark: str, device: torch.device) -> Dast:
        torch.manual_seed(0)
        model = Dast(self.settings, self.vocabulary, self.styles).to(device)
        # An untrained decoder must not end a sentence by chance.
        if benchmark == "decode":
            model.network.output_bias.data[END] = -100
        return model.train(benchmark != "decode")

    def sampler(self) -> Sampler:
        return Sampler(self.train, self.settings.batch_size, 0)

    def optimiser(self, benchmark: str) -> OptimiserSettings:
        return (
            self.settings.reconstruction if benchmark == "reconstruction" else self.settings.style
        ).optimiser

    def with_settings(self, **changes: object) -> Self:
        return replace(self, settings=self.settings.model_copy(update=changes))


def baseline_work(benchmark: str, load: Workload, hardware: Hardware) -> Work:
    baseline = Baseline(load.model(benchmark, hardware.device), load.optimiser(benchmark), hardware)
    draw = load.sampler()
    if benchmark == "decode":
        return lambda _: [baseline.decode(batch) for _, batch in by_length(load.test)]
    return lambda step: baseline.step(draw(step - 1), benchmark != "reconstruction")


def restyle_work(benchmark: str, load: Workload, hardware: Hardware) -> Work:
    model = load.model(benchmark, hardware.device)
    if benchmark == "decode":
        # As with a trained model, each output ends after as many words as its input has, and an end symbol.
        return torch.no_grad()(
            lambda _: [
                model.network.generate(Pass(model, batch).start(batch.styles), batch.lengths + 1)
                for _, batch in by_length(load.test)
            ]
        )
    loss, draw = partial(model.loss, with_style=benchmark != "reconstruction"), load.sampler()
    phase = Phase(
        benchmark,
        load.settings.style.steps,
        draw,
        [Update.adam(loss, model.trainable_parameters(), load.optimiser(benchmark))],
        with_dropout=model.classifier_dropouts(),
        graph_width=draw.longest if model.cuda_graph else 0,
    )
    unfreeze(model, phase)
    take_step = stepper(phase, hardware)
    return lambda step: take_step(step, draw(step - 1))


class Report(NamedTuple):
    """What one side measured."""

    times: list[float]
    share_of_peak: float | None
    peak_mb: int
    hardware: dict[str, str | int]


@dataclass
class _Side:
    """The baseline or restyle, as it is held in a worker's process."""

    work: Work
    hardware: Hardware
    steps: Iterator[int]
    peak: float
    operations: int | None = None

    def time(self) -> float:
        """Return the seconds of a step."""
        steps = list(islice(self.steps, STEPS_ON_A_GPU if self.hardware.device.type == "cuda" else 1))
        return seconds(lambda: [self.work(step) for step in steps], self.hardware.device) / len(steps)

    def report(self, times: list[float]) -> Report:
        share = self.operations and round(self.operations / statistics.median(times) / self.peak, 2)
        return Report(times, share, peak_memory_mb(self.hardware.device), self.hardware.describe())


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
        for _ in range(WARM_UP_BF16 if make is restyle_work else 1):
            _side.time()


def _call(method: str, *arguments: object) -> Any:
    return getattr(_side, method)(*arguments)


def _ask(workers: Sequence[Executor], function: Callable[..., Any], *arguments: object) -> list[Any]:
    """Call a function in all the workers at once, and return their results."""
    pending = [worker.submit(function, *arguments) for worker in workers]
    return [each.result() for each in pending]


def _time(workers: Sequence[Executor]) -> float:
    return max(_ask(workers, _call, "time"))


def _precisions(hardware: Hardware) -> list[Hardware]:
    """List fp32, then TF32 on a GPU that has it, and then bf16 if `hardware` uses that."""
    device = hardware.device
    if device.type == "cuda":
        device = torch.device("cuda", torch.cuda.current_device())
    wanted: tuple[Precision, ...] = ("fp32", "tf32", "bf16") if hardware.bf16 else ("fp32", "tf32")
    return list(dict.fromkeys(Hardware.of(device, precision) for precision in wanted))


def speed_rows(
    load: Workload,
    approximate: NetworkSettings,
    hardware: Hardware,
    rounds: int,
    benchmarks: Sequence[str] = BENCHMARKS,
    jobs: int = 1,
) -> Iterator[dict[str, object]]:
    """Yield each benchmark's exact row and its row with the approximations, in each precision.

    Decoding is timed in fp32 only. On a GPU a step is replayed as a graph, and one more row in fp32 has no
    graph. With several `jobs`, each side runs that many copies at once, and its speed is that of all
    together. They get only the first two rows, since more sides would not fit on a card.
    """
    on_gpu, precisions = hardware.device.type == "cuda", _precisions(hardware)[: 1 if jobs > 1 else None]
    compares_graph = on_gpu and jobs == 1
    network = load.settings.network.model_copy(update=approximate.model_dump(include=set(APPROXIMATIONS)))
    exact, spawn = load.with_settings(cuda_graph=on_gpu), multiprocessing.get_context("spawn")
    with ExitStack() as stack:

        def teams(count: int) -> list[list[Executor]]:
            return [
                [stack.enter_context(ProcessPoolExecutor(1, spawn)) for _ in range(jobs)]
                for _ in range(count)
            ]

        theirs, ours = teams(min(len(precisions), 2)), teams(3 if compares_graph else 2)
        # A process takes seconds to start, so all do that at once.
        _ask(list(chain(*theirs, *ours)), torch.get_num_threads)
        for benchmark in benchmarks:
            sentences = len(load.test) if benchmark == "decode" else load.settings.batch_size
            name = benchmark if jobs == 1 else f"{benchmark}, {jobs} jobs"
            for place in precisions[:1] if benchmark == "decode" else precisions:
                rows = [(name, exact), (name, exact.with_settings(network=network))]
                if compares_graph and place == precisions[0] and benchmark != "decode":
                    rows.append((f"{name}, no graph", load.with_settings(cuda_graph=False)))
                baselines = dict.fromkeys([precisions[0], place])
                sides = [(baseline_work, load, each) for each in baselines]
                sides += [(restyle_work, given, place) for _, given in rows]
                found = _measure([*theirs[: len(baselines)], *ours[: len(rows)]], benchmark, sides, rounds)
                fp32, same = found[0], found[len(baselines) - 1]
                for (title, given), own in zip(rows, found[len(baselines) :], strict=True):
                    row = _columns(fp32, same, own, jobs * sentences)
                    is_exact = given.settings.network is load.settings.network
                    kind = "exact" if is_exact else "approximate"
                    log.info("%s, %s, %s: %g times the baseline", title, kind, row["precision"], row["ratio"])
                    samples = "soft" if load.settings.style.soft else "hard"
                    yield {"benchmark": title, "exact": str(is_exact).lower(), **row, "samples": samples}


def _measure(
    teams: Sequence[Sequence[Executor]],
    benchmark: str,
    sides: Sequence[tuple[Callable[..., Work], Workload, Hardware]],
    rounds: int,
) -> list[Report]:
    for team, (make, load, hardware) in zip(teams, sides, strict=True):
        _ask(team, _start, make, benchmark, load, hardware, torch.get_num_threads())
    times = alternate([partial(_time, team) for team in teams], rounds)
    return [_ask(team, _call, "report", own)[0] for team, own in zip(teams, times, strict=True)]


def _columns(fp32: Report, same: Report, own: Report, sentences: int) -> dict[str, object]:
    """Compare our side with the baseline in fp32, and with the baseline in the `same` precision as ours."""
    alike = compared((same.times, own.times), sentences)
    return {
        **compared((fp32.times, own.times), sentences),
        "same_precision_baseline_per_second": alike["baseline_per_second"],
        "same_precision_ratio": alike["ratio"],
        "baseline_share_of_peak": fp32.share_of_peak,
        "restyle_share_of_peak": own.share_of_peak,
        "baseline_peak_mb": fp32.peak_mb,
        "restyle_peak_mb": own.peak_mb,
        **own.hardware,
    }
