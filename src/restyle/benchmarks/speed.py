"""restyle beside the baseline, in one process, on the same sentences."""

import logging
import statistics
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import torch
from torch.utils.flop_counter import FlopCounterMode

from restyle.benchmarks.baseline import WIDTH, Baseline
from restyle.benchmarks.measure import matrix_peak, peak_memory_mb, reset_peak_memory, seconds
from restyle.data.batches import SOURCE, Example, Sampler, by_length, encode
from restyle.data.corpus import Dataset, texts
from restyle.data.settings import VocabularySettings
from restyle.data.vocabulary import END, SPECIALS, Vocabulary
from restyle.methods.dast.method import Dast
from restyle.methods.dast.settings import DastSettings
from restyle.methods.shared.autoencoder import Pass
from restyle.networks.settings import NetworkSettings
from restyle.training.hardware import Hardware
from restyle.training.loop import train_step, unfreeze
from restyle.training.phase import Phase, Update

log = logging.getLogger(__name__)

BENCHMARKS = ("reconstruction", "style", "decode")
# The settings of the network that trade exactness for speed.
APPROXIMATIONS = ("tie_embeddings", "sampled_softmax")

# Does one round's work, given the round's number from 1.
Work = Callable[[int], object]


@dataclass(frozen=True)
class Workload:
    vocabulary: Vocabulary
    styles: tuple[str, ...]
    train: list[Example]
    test: list[Example]
    settings: DastSettings

    @classmethod
    def of(cls, target: Dataset, source: Dataset, words: int = 20_000) -> "Workload":
        """The paper's sizes. Sentences that the baseline's padding cannot hold are left out."""
        own, other = target.split("train"), source.split("train")
        commonest = Vocabulary.build([texts(own), texts(other)], VocabularySettings()).words
        vocabulary, styles = Vocabulary(commonest[: words - len(SPECIALS)]), target.styles
        train = encode(own, vocabulary, styles) + encode(other, vocabulary, styles, SOURCE)
        test = encode(target.split("test"), vocabulary, styles)
        train, test = ([example for example in each if len(example[0]) < WIDTH] for each in (train, test))
        return cls(vocabulary, styles, train, test, DastSettings(batch_size=256))

    def model(self, benchmark: str, device: torch.device) -> Dast:
        torch.manual_seed(0)
        model = Dast(self.settings, self.vocabulary, self.styles).to(device)
        # An untrained decoder must not end a sentence by chance.
        model.network.output_bias.data[END] = -100 * (benchmark == "decode")
        return model.train(benchmark != "decode")

    def sampler(self) -> Sampler:
        return Sampler(self.train, self.settings.batch_size, 0)


def baseline_work(benchmark: str, load: Workload, hardware: Hardware) -> Work:
    baseline, draw = Baseline(load.model(benchmark, hardware.device)), load.sampler()
    if benchmark == "decode":
        return lambda _: [baseline.decode(batch) for _, batch in by_length(load.test)]
    return lambda step: baseline.step(draw(step - 1), benchmark == "style")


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
    loss, settings = partial(model.loss, with_style=benchmark == "style"), load.settings.style
    phase = Phase(
        benchmark, settings.steps, load.sampler(), [Update.adam(loss, model.learnt(), settings.optimiser)]
    )
    unfreeze(model, phase)
    return lambda step: train_step(phase, step, hardware)


@dataclass(frozen=True)
class Timing:
    seconds: float
    peak_mb: int
    share_of_peak: float | None


def _time(
    make: Callable[..., Work], benchmark: str, load: Workload, hardware: Hardware, rounds: int
) -> Timing:
    peak, device = matrix_peak(hardware), hardware.device
    reset_peak_memory(device)
    work, operations = make(benchmark, load, hardware), None
    if device.type == "cpu":  # The counter sees inside neither cuDNN nor compiled code.
        with FlopCounterMode(display=False) as counter:
            work(1)
        operations = counter.get_total_flops()
    else:
        work(1)
    taken = statistics.median(seconds(partial(work, step), device) for step in range(2, rounds + 2))
    return Timing(taken, peak_memory_mb(device), operations and round(operations / taken / peak, 2))


def speed_rows(
    load: Workload, approximate: NetworkSettings, hardware: Hardware, rounds: int
) -> Iterator[dict[str, object]]:
    """An exact row in fp32 for each benchmark, and one with `approximate`'s approximations on `hardware`."""
    network = load.settings.network.model_copy(update=approximate.model_dump(include=set(APPROXIMATIONS)))
    quick = replace(load, settings=load.settings.model_copy(update={"network": network}))
    fp32 = replace(hardware, bf16=False)
    for benchmark in BENCHMARKS:
        sentences = len(load.test) if benchmark == "decode" else load.settings.batch_size
        # Decoding is always fp32.
        rows = ((True, load, fp32), (False, quick, fp32 if benchmark == "decode" else hardware))
        ours = [_time(restyle_work, benchmark, each, used, rounds) for _, each, used in rows]
        baseline = _time(baseline_work, benchmark, load, fp32, rounds)
        for (exact, _, used), timing in zip(rows, ours, strict=True):
            described, ratio = used.describe(), round(baseline.seconds / timing.seconds, 2)
            log.info("%s, %s: %g times the baseline", benchmark, "exact" if exact else "approximate", ratio)
            yield {
                "benchmark": benchmark,
                "device": described.pop("device"),
                "processor": described.pop("processor"),
                "exact": str(exact).lower(),
                "baseline_per_second": round(sentences / baseline.seconds, 1),
                "restyle_per_second": round(sentences / timing.seconds, 1),
                "ratio": ratio,
                "baseline_share_of_peak": baseline.share_of_peak,
                "restyle_share_of_peak": timing.share_of_peak,
                "baseline_peak_mb": baseline.peak_mb,
                "restyle_peak_mb": timing.peak_mb,
                **described,
            }
