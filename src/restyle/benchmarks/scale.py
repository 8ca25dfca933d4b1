"""How preparation grows with the corpus, and the memory of an experiment's largest training job."""

import multiprocessing
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import torch
from pydantic_core import to_jsonable_python

from restyle.benchmarks.measure import peak_memory_mb, seconds
from restyle.data.corpus import Dataset
from restyle.data.prepare import prepare
from restyle.data.registry import Part, Recipe
from restyle.experiment.experiment import Experiment
from restyle.experiment.run import Run
from restyle.methods import shared_jobs
from restyle.settings import merge
from restyle.stages.shared_job import run_shared_job
from restyle.stages.train import train_run
from restyle.training.hardware import Hardware

CPU = Hardware(torch.device("cpu"), False)


def _recipe(target: Dataset, size: int, folder: Path) -> Recipe:
    """Files of `size` different sentences: the target's, repeated as often as needed, each with a number."""
    parts, pool = [], target.split("train")
    for style in target.styles:
        own = islice(cycle(text for label, text in pool if label == style), size // 2)
        path = folder / f"{style}.txt"
        path.write_text("".join(f"{number} {text}\n" for number, text in enumerate(own)), encoding="utf-8")
        parts.append(Part(path=path, style=style))
    held_out = size // 100
    return Recipe(
        name="numbered",
        styles=(target.styles[0], target.styles[1]),
        train=tuple(parts),
        dev=held_out,
        test=held_out,
        references=(),
        paper_size=None,
        max_words=100,
        seed=0,
    )


def _train_briefly(
    experiment: Experiment, run: Run, target: Dataset, source: Dataset, judge: Path, folder: Path
) -> None:
    """The run's jobs on all of the target, with ten steps a phase."""
    torch.set_num_threads(experiment.threads)
    brief = {phase: {"steps": 10} for phase in ("classifier", "warm_start", "reconstruction", "style")}
    training = merge(experiment.settings(run).model_dump(mode="json"), brief)
    experiment = experiment.model_copy(update={"training": training, "overrides": []})
    paths = {"subset": target.folder / "train.tsv", "source": source.folder, "data": target.folder}
    for name, job in shared_jobs(run.method).items():
        settings = to_jsonable_python(job.settings(experiment.settings(run), run.seed or 0))
        paths[name] = folder / name
        run_shared_job(name, settings, [paths[each] for each in job.read_names()], paths[name], "cpu")
    train_run(experiment.job(run), paths | {"judge": judge}, folder / "model", "cpu")


def _measure(work: Callable[[], None]) -> dict[str, object]:
    return {"seconds": round(seconds(work, CPU.device), 2), "peak_mb": peak_memory_mb(CPU.device)}


def _in_a_new_process(work: Callable[[], None]) -> dict[str, object]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_measure, work).result()


def scale_rows(
    experiment: Experiment, run: Run, target: Dataset, source: Dataset, judge: Path, size: int = 44_400
) -> Iterator[dict[str, object]]:
    with tempfile.TemporaryDirectory() as name:
        folder, processor = Path(name), CPU.describe()["processor"]
        for sentences in (size, 10 * size):
            work = partial(prepare, _recipe(target, sentences, folder), folder / "prepared")
            yield {
                "job": "prepare",
                "processor": processor,
                "sentences": sentences,
                **_in_a_new_process(work),
            }
        sentences = len(target.split("train")) + len(source.split("train"))
        work = partial(_train_briefly, experiment, run, target, source, judge, folder)
        yield {"job": "train", "processor": processor, "sentences": sentences, **_in_a_new_process(work)}
