"""Training one model on a user's corpus, in this process, in a folder beside the model's."""

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from restyle.api.train.duration import announcement, planned_steps, quickened
from restyle.api.train.outcome import outcome
from restyle.api.train.workspace import Workspace, check_free, own_table, workspace
from restyle.errors import RestyleError
from restyle.experiment.experiment import Experiment
from restyle.experiment.loading import load_experiment
from restyle.experiment.run import Run
from restyle.installed import CONFIGS
from restyle.planning.jobs import Jobs
from restyle.planning.layout import Layout
from restyle.planning.own_files import check_corpora
from restyle.storage.files import write_text
from restyle.training import gpus
from restyle.training.progress import one_bar

# The networks are small, and further threads would only wait for each other.
MOST_THREADS = 4


class Planned(NamedTuple):
    experiment: Experiment
    run: Run
    announcement: str
    quick: bool


def train_one(
    config: Mapping[str, Any], out: Path, cores: int | None, quick: bool = False, table: str | None = None
) -> str:
    """Write the model of the configuration's one run to `out`, and return what to tell the user.

    `table` is the content of the corpus, if the configuration names `own_table(out)` for it.
    """
    check_free(out)
    if table is None:
        planned = _plan(config, quick)
        with workspace(out) as space:
            return _train(planned, space, out, cores)
    with workspace(out) as space:
        write_text(own_table(out), table)
        try:
            planned = _plan(config, quick)
        except RestyleError:
            # The work of an earlier command is kept.
            if not any(path.is_dir() for path in space.own.iterdir()):
                space.clear()
            raise
        return _train(planned, space, out, cores)


def _plan(config: Mapping[str, Any], quick: bool) -> Planned:
    """All that can be refused is refused here, before any job."""
    experiment = load_experiment(config, CONFIGS)
    run = experiment.runs()[0]
    if (extra := experiment.settings(run).extra()) and not extra.installed():
        raise RestyleError(f"Cannot train with these settings. {extra.advice()}")
    splits = check_corpora(experiment, filter(None, [run.target, run.source]))[run.target]
    if quick:
        config = quickened(config, experiment, run, len(splits.corpora["train"]))
        experiment = load_experiment(config, CONFIGS)
    return Planned(experiment, run, announcement(experiment, run, splits), quick)


def _train(planned: Planned, space: Workspace, out: Path, cores: int | None) -> str:
    experiment, run, announced, quick = planned
    print(announced, file=sys.stderr, flush=True)
    # It loads torch, which takes seconds.
    from restyle.api.train.jobs import OneRun

    try:
        with _borrowed_process(experiment.jobs_per_gpu) as threads, one_bar(planned_steps(experiment, run)):
            if "threads" in experiment.model_fields_set:
                threads = experiment.threads
            jobs = Jobs(experiment, Layout(experiment.name, str(space.own)))
            ours, copy = OneRun(jobs, run, space.own, cores or threads).make()
    except RestyleError as error:
        raise RestyleError(
            f"{error}\nTraining stopped. Its finished steps are kept in {space.work}."
        ) from error
    lines = [
        f"Wrote {out}, with the styles {' and '.join(experiment.datasets[run.target].styles)}.",
        *outcome(ours, copy, experiment.takes_pairs(run.method, run.target), quick),
    ]
    space.deliver(ours / "model")
    if not space.clear():
        lines.append(f"{space.work} is kept, since it holds files that restyle did not write.")
    return "\n".join(lines)


@contextmanager
def _borrowed_process(jobs_per_gpu: int) -> Iterator[int]:
    """Yield the number of threads to train with, and afterwards give a caller's program its torch back."""
    import torch

    threads, deterministic = torch.get_num_threads(), torch.are_deterministic_algorithms_enabled()
    tf32 = torch.backends.cudnn.allow_tf32
    in_use = list(range(torch.cuda.device_count())) if torch.cuda.is_initialized() else []
    os.environ[gpus.JOBS_PER_GPU] = str(jobs_per_gpu)
    try:
        with torch.random.fork_rng(in_use), torch.enable_grad():
            yield min(threads, MOST_THREADS)
    finally:
        gpus.release()
        os.environ.pop(gpus.JOBS_PER_GPU, None)
        torch.set_num_threads(threads)
        torch.set_flush_denormal(False)
        torch.backends.cudnn.allow_tf32 = tf32
        if not deterministic:
            torch.use_deterministic_algorithms(False)
