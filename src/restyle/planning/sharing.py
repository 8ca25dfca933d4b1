"""The jobs that runs share. They share one when they would give it the same sentences and settings."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_json

from restyle.errors import RestyleError
from restyle.experiment.experiment import Experiment
from restyle.experiment.run import Run, percent
from restyle.methods import shared_jobs
from restyle.methods.declaration import SharedJob
from restyle.methods.settings import count_steps
from restyle.planning.layout import Layout
from restyle.storage.contents import BY_CONTENT


@dataclass(frozen=True)
class Instance:
    """A shared job with particular settings and inputs."""

    job: SharedJob
    settings: dict[str, object]
    reads: dict[str, str]
    """The path of each thing that it reads, in the order of its declaration."""

    def model_dump_json(self, context: Mapping[str, Any] | None = None) -> str:
        """Its settings as JSON, under the name that a model of settings has for that."""
        return to_json(self.settings, context=context).decode()

    def steps(self) -> int:
        return count_steps(json.loads(self.model_dump_json()))

    def hash(self) -> str:
        """Of the settings that are not at their defaults, so that a new setting renames no folder."""
        changed = {
            name: value.model_dump(mode="json", context=BY_CONTENT, exclude_defaults=True)
            if isinstance(value, BaseModel)
            else value
            for name, value in self.settings.items()
        }
        return hashlib.sha256(to_json(changed, context=BY_CONTENT)).hexdigest()[:8]


class Shared:
    def __init__(self, experiment: Experiment, layout: Layout) -> None:
        self._experiment, self._layout = experiment, layout
        self.instances: dict[str, dict[str, Instance]] = defaultdict(dict)
        """By the name of their job, and then by their own. A job comes after those that it reads."""
        self.at: dict[str, Instance] = {}
        """The same by their folders."""
        self.inputs: dict[str, dict[str, str]] = {}
        """For each run, the folders that it starts from, by the name of their job."""
        for run in experiment.runs():
            settings = experiment.settings(run)
            jobs = [job for job in shared_jobs(run.method).values() if job.needed(settings)]
            self.inputs[run.name] = {job.name: self.add(job, run) for job in jobs}

    def subset(self, run: Run) -> str:
        return self._layout.subset(run.target, percent(run.fraction or 1), run.seed)

    def add(self, job: SharedJob, run: Run) -> str:
        """Plan the instance of a job that this run needs, and return its folder."""
        paths = {
            "subset": self.subset(run),
            "source": self._layout.source(run.source, run.target),
            "data": self._layout.data(run.target),
            "judge": self._layout.style_judge(run.target),
        }
        paths |= {other.name: self.add(other, run) for other in job.reads if isinstance(other, SharedJob)}
        settings = job.settings(self._experiment.settings(run), run.seed or 0)
        instance = Instance(job, settings, {name: paths[name] for name in job.read_names()})
        name = f"{self._sentences(job, run)}_{instance.hash()}"
        first = self.instances[job.name].setdefault(name, instance)
        if first.model_dump_json(BY_CONTENT) != instance.model_dump_json(BY_CONTENT):
            raise RestyleError(
                f"Two methods give the shared job {job.name} settings of classes with different defaults. "
                "Its `depends_on` must be a function that gives them all one class."
            )
        if first.reads != instance.reads:
            raise RestyleError(
                f"The shared job {job.name} reads another job, so its `depends_on` must hold that job's too."
            )
        self.at[self._layout.shared(job.name, name)] = first
        return self._layout.shared(job.name, name)

    def _sentences(self, job: SharedJob, run: Run) -> str:
        """A name for the sentences that the job learns from, such as `imdb_yelp_1pct_seed1`."""
        reads = job.all_reads()
        target = Path(self.subset(run)).stem if "subset" in reads else f"{run.target}_seed{run.seed}"
        return f"{run.source}_{target}" if "source" in reads else target
