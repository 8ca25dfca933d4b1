"""Training inside a caller's process."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from restyle.experiment.experiment import Experiment
from restyle.training import gpus

# The networks are small, and further threads would only wait for each other.
MOST_THREADS = 4


@contextmanager
def borrowed_process(experiment: Experiment, cores: int | None) -> Iterator[int]:
    """Yield the number of threads to train with, and afterwards give a caller's program its torch back."""
    import torch

    threads, deterministic = torch.get_num_threads(), torch.are_deterministic_algorithms_enabled()
    tf32 = torch.backends.cudnn.allow_tf32
    in_use = list(range(torch.cuda.device_count())) if torch.cuda.is_initialized() else []
    os.environ[gpus.JOBS_PER_GPU] = str(experiment.jobs_per_gpu)
    try:
        with torch.random.fork_rng(in_use), torch.enable_grad():
            is_set = "threads" in experiment.model_fields_set
            yield cores or (experiment.threads if is_set else min(threads, MOST_THREADS))
    finally:
        gpus.release()
        os.environ.pop(gpus.JOBS_PER_GPU, None)
        torch.set_num_threads(threads)
        torch.set_flush_denormal(False)
        torch.backends.cudnn.allow_tf32 = tf32
        if not deterministic:
            torch.use_deterministic_algorithms(False)
