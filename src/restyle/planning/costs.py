"""What each job costs on a GPU, and what it therefore asks of a cluster.

The step times are those of the committed benchmark. It times DAST at its paper's sizes, so the cost of
any other job is a guess from its number of steps.
"""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from restyle.installed import PRETRAINED
from restyle.methods.settings import SECONDS_A_STEP
from restyle.planning.jobs import Jobs

# The seconds of an exact step of 256 sentences in fp32. A test holds them to results/reference/speed.csv,
# which an installed package lacks.
CARD = "NVIDIA H100 80GB HBM3"
SECONDS = {"reconstruction": 256 / 18586.4, "style": 256 / 4982.0}
# A step of a judge or a shared job, as a share of a step of reconstruction.
SMALL_STEP = 0.5
# The width of the networks for which SECONDS_A_STEP holds.
SMALL_WIDTH = 384

# A time limit allows for a slower card, for the checks on dev, and for reading the data.
TIME_MARGIN, STARTING_MINUTES = 3, 10
# A longer job goes on from its checkpoint in a retry. Steps say little of a job on a CPU or a pretrained one.
MAX_MINUTES, UNSURE_MINUTES = 720, 60
MEMORY_MB, MEMORY_MB_FOR_CUDA, MEMORY_MB_A_SENTENCE = 4000, 2000, 0.004


class Request(NamedTuple):
    """What a job asks for at its first attempt, by Snakemake's names."""

    runtime: int
    mem_mb: int
    device: str = "cpu"
    gpu: int = 0
    jobs_per_gpu: int = 1


LIGHT, READING = Request(15, 2000), Request(30, 3000)


class Work(NamedTuple):
    """The size of a job that trains on the experiment's device."""

    steps: Mapping[str, float]
    """As many steps of the benchmark's `reconstruction` and `style` would take as long."""
    sentences: int
    is_measured: bool = False
    more_memory_mb: int = 0
    """What a pretrained model needs besides."""
    width: int = SMALL_WIDTH

    def gpu_hours(self) -> float:
        """Estimate the job's hours on a card of its own."""
        return sum(count * SECONDS[kind] for kind, count in self.steps.items()) / 3600


def work_of(jobs: Jobs, path: str) -> Work | None:
    """Size the job that writes a path, or return None if it needs no GPU."""
    job = jobs.job_of(path)
    sentences = _sentences_read(jobs, path)
    if job.kind == "judge":
        steps = getattr(getattr(jobs.experiment.judges, job.name), "steps", 0)
        return Work({"reconstruction": SMALL_STEP * steps}, sentences) if steps else None
    if instance := jobs.shared.at.get(path):
        counts = {"reconstruction": SMALL_STEP * instance.steps()}
        work = Work(counts, sentences, more_memory_mb=instance.job.more_memory_mb)
        return work if instance.job.uses_device else None
    if not job.run or not (settings := jobs.experiment.settings(job.run)).uses_device():
        return None
    more = PRETRAINED.memory_mb if settings.extra() else 0
    if job.kind == "transfer":
        # A small model transfers a test set in less time than it would wait for a GPU.
        return Work({}, 0, more_memory_mb=more) if more else None
    width, _ = settings.network_widths() or (SMALL_WIDTH, None)
    return Work(settings.benchmark_steps(), sentences, settings.is_benchmarked(), more, width)


def _sentences_read(jobs: Jobs, path: str) -> int:
    """Count the sentences that a job learns from, by their corpus's size in the paper, if it has one."""
    datasets, total = jobs.experiment.datasets, 0.0
    job = jobs.job_of(path)
    for name, read in job.reads.items():
        corpus = Path(read).name.partition("_")[0]
        if name == "subset" and (run := jobs.job_of(read).run):
            total += (datasets[corpus].paper_size or 0) * (run.fraction or 1)
        elif name == "source" or (name == "data" and job.kind == "judge"):
            total += datasets[corpus].paper_size or 0
    return round(total)


def resources_of(jobs: Jobs, path: str) -> Request:
    """Work out what the job that writes a path asks of a cluster. No two pretrained models share a GPU."""
    experiment, work = jobs.experiment, work_of(jobs, path)
    if not work:
        run = jobs.job_of(path).run
        if run and not experiment.settings(run).uses_device():
            # It may wait for a server's answers.
            return READING._replace(runtime=experiment.minutes or UNSURE_MINUTES)
        return READING if run else LIGHT
    on_a_gpu = experiment.device != "cpu"
    cpu_seconds = SECONDS_A_STEP * sum(work.steps.values()) * max(work.width / SMALL_WIDTH, 1) ** 2
    estimate = 60 * work.gpu_hours() if on_a_gpu else cpu_seconds / 60
    least = 0 if on_a_gpu and not work.more_memory_mb else UNSURE_MINUTES
    minutes = min(max(math.ceil(TIME_MARGIN * estimate + STARTING_MINUTES), least), MAX_MINUTES)
    memory = round(MEMORY_MB + on_a_gpu * MEMORY_MB_FOR_CUDA + MEMORY_MB_A_SENTENCE * work.sentences)
    return Request(
        runtime=experiment.minutes or minutes,
        mem_mb=(experiment.memory_mb or memory) + work.more_memory_mb,
        device=experiment.device,
        gpu=int(on_a_gpu),
        jobs_per_gpu=1 if work.more_memory_mb else experiment.jobs_per_gpu,
    )
