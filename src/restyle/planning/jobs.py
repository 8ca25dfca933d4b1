"""An experiment's jobs: which of them are needed, and what each one reads.

The order of jobs follows from what they read, and it stands only here. The Snakefile's rules take their
inputs from the methods `Jobs.*_inputs`, and the runner in `toolkit/api/jobs.py` follows `Jobs.by_output`.
"""

import hashlib
import json
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel
from pydantic_core import to_json

from restyle.errors import RestyleError
from restyle.experiment.experiment import Experiment
from restyle.experiment.loading import idle_methods, same_variants
from restyle.experiment.run import COPY, Run, percent
from restyle.experiment.study import Study
from restyle.methods import registration, shared_jobs
from restyle.methods.declaration import SharedJob, module_of
from restyle.methods.settings import count_steps
from restyle.metrics import borrowed_judges
from restyle.metrics.scorer import OPTIONAL_KINDS
from restyle.planning.layout import Layout
from restyle.storage.contents import BY_CONTENT, UNTRACKED
from restyle.storage.files import read_record

# How a row of a table gets its outputs.
Route = Literal["train", "transfer", "take-over", "as-is", "missing", "published", "copy"]


class Job(NamedTuple):
    """One job, from preparing a data set to scoring a row."""

    kind: Literal[
        "data", "source", "subset", "judge", "shared", "train", "transfer", "published", "copy", "score"
    ]
    reads: dict[str, str]
    """The paths that other jobs must write first, by name."""
    name: str = ""
    """The data set that it prepares, the kind of judge that it trains, or the row that it makes."""
    run: Run | None = None
    """The run that it trains or transfers, or whose subset it cuts."""


@dataclass(frozen=True)
class Instance:
    """A shared job with particular settings and inputs."""

    job: SharedJob
    settings: dict[str, object]
    reads: dict[str, str]
    """The path of each thing that it reads, in the order of its declaration."""

    def model_dump_json(self, context: Mapping[str, Any] | None = None) -> str:
        """Return its settings as JSON. The name is pydantic's, so that rules treat all settings alike."""
        return to_json(self.settings, context=context, exclude=UNTRACKED if context else None).decode()

    def steps(self) -> int:
        return count_steps(json.loads(self.model_dump_json()))

    def hash(self) -> str:
        """Hash the settings that differ from their defaults, so that a new setting renames no folder."""
        changed = {
            name: value.model_dump(mode="json", context=BY_CONTENT, exclude_defaults=True)
            if isinstance(value, BaseModel)
            else value
            for name, value in self.settings.items()
        }
        return hashlib.sha256(to_json(changed, context=BY_CONTENT, exclude=UNTRACKED)).hexdigest()[:8]


class Shared:
    """The shared jobs of an experiment. Runs share one if they give it the same sentences and settings."""

    def __init__(self, experiment: Experiment, layout: Layout) -> None:
        self._experiment, self._layout = experiment, layout
        self.instances: dict[str, dict[str, Instance]] = defaultdict(dict)
        """The instances by the name of their job, and then by their own name."""
        self.at: dict[str, Instance] = {}
        """The same instances by their folders."""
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
        """Name the sentences that the job learns from, as in `imdb_yelp_1pct_seed1`."""
        reads = job.all_reads()
        target = Path(self.subset(run)).stem if "subset" in reads else f"{run.target}_seed{run.seed}"
        return f"{run.source}_{target}" if "source" in reads else target


def skipped(experiment: Experiment, study: Study, name: str) -> str:
    """Tell the user what happens without a data set that is given out only on request."""
    entry, other = experiment.datasets[name], experiment.stand_in(study, name)
    fate = (
        f"{experiment.datasets[other].label} takes the place of {entry.label}"
        if other
        else f"The runs on {entry.label} are skipped"
    )
    return f"{fate}. {entry.on_request} Then set `folders: {{{experiment.corpus(name)}: FOLDER}}`."


class Jobs:
    """The plan of an experiment: the rows of its tables, how each gets its outputs, and what that reads."""

    def __init__(self, experiment: Experiment, layout: Layout | None = None) -> None:
        self.experiment = experiment
        self.layout = layout or Layout(experiment.name)
        self.warnings: list[str] = []
        studies = experiment.studies.values()
        self.rows = {run.name: run for study in studies for run in experiment.rows(study)}
        self.releases = {
            run.name: each for study in studies for run, each in experiment.releases(study).items()
        }
        self.routes = {name: self._route(run) for name, run in self.rows.items()}
        self.shared = Shared(experiment, self.layout)
        targets = {run.target for run in self.rows.values()}
        self.extra_judges = {target: experiment.extra_judges(target) for target in targets}
        self.left_out: dict[str, set[str]] = {}
        """For each row, the judges and references that the workflow's targets do not need."""
        self._lenders: set[Run] = set()
        self.borrowed: dict[str, dict[str, str]] = defaultdict(dict)
        """For each row, the folders of the shared jobs that score it, by name."""
        for study in studies:
            self._borrow_judges(study)
            self.warnings += [skipped(experiment, study, name) for name in experiment.lacking(study)]
            self.warnings += [f"{reason}." for reason in idle_methods(experiment, study)]
            self.warnings += same_variants(experiment, study)
        self.warnings += [
            f"No study has the target {outputs.target}, so the outputs {name} are in no table."
            for name, outputs in experiment.outputs.items()
            if not any(outputs.target in experiment.targets_of(study) for study in studies)
        ]
        self.warnings = list(dict.fromkeys(self.warnings))

    def _borrow_judges(self, study: Study) -> None:
        """Choose the shared jobs that score a target's rows: those with the most data and the first seed."""
        for job, method in borrowed_judges(study.shown()).items():
            fraction, seed = max(self.experiment.axis(study, "fractions")), self.experiment.seeds[0]
            for row in self.experiment.rows(study):
                lender = Run(method=method, target=row.target, fraction=fraction, seed=seed)
                self._lenders.add(lender)
                self.borrowed[row.name][job] = self.shared.add(shared_jobs(method)[job], lender)

    def _route(self, run: Run) -> Route:
        if run.method == COPY:
            return "copy"
        if run.name in self.releases:
            return "published"
        folder = Path(self.layout.run(run.name))
        has_outputs = (folder / "outputs.tsv").is_file()
        if self.experiment.take_over and self.is_kept(run.name):
            return "as-is" if has_outputs and self._provenance(folder, run) == "trained" else "take-over"
        if self.experiment.train and self._can_run(run):
            return "train"
        if has_outputs and self._provenance(folder, run):
            return "as-is"
        return "transfer" if self._provenance(folder / "model", run) and self._can_run(run) else "missing"

    def _can_run(self, run: Run) -> bool:
        extra = self.experiment.settings(run).extra()
        if extra and not extra.installed():
            self.warnings.append(f"Skipping {run.name}. {extra.advice()}")
            return False
        return True

    def _provenance(self, folder: Path, run: Run) -> str | None:
        """Say how the run in `folder` was made, or None if there is none with the configured settings."""
        path = folder / "run.json"
        if not path.is_file():
            return None
        record, wanted = read_record(path, "run"), self.experiment.job(run).model_dump(mode="json")
        # Parsing gives a setting that is younger than the record its default.
        settings = registration(run.method).settings.parse(record["settings"], str(path))
        found, configured = (
            each.model_dump(mode="json", exclude=UNTRACKED)
            for each in (settings, self.experiment.settings(run))
        )
        if found != configured or record["data"] != wanted["data"]:
            self.warnings.append(f"Not using {folder}: its settings are not the configured ones.")
            return None
        # A run that an earlier restyle stored has no hashes of its corpora.
        if record.get("corpora", wanted["corpora"]) != wanted["corpora"]:
            self.warnings.append(
                f"Not using {folder}: it was trained on another corpus than the configured one."
            )
            return None
        return record["provenance"]

    def source_inputs(self, source: str, target: str) -> dict[str, str]:
        """List what preparing a source reads. Like the next two, it also takes Snakemake's wildcards."""
        return {"source": self.layout.data(source), "data": self.layout.data(target)}

    def subset_inputs(self, target: str) -> dict[str, str]:
        return {"data": self.layout.data(target)}

    def judge_inputs(self, target: str, source: str = "") -> dict[str, str]:
        """List what a judge learns from. Only a domain judge has a source."""
        inputs = {"source": self.layout.source(source, target)} if source else {}
        return inputs | {"data": self.layout.data(target)}

    def training_inputs(self, name: str) -> dict[str, str]:
        run, layout = self.rows[name], self.layout
        inputs = {"subset": self.shared.subset(run), "data": layout.data(run.target)}
        if self.experiment.chooses_by_judge(run):
            inputs["judge"] = layout.style_judge(run.target)
        if run.source:
            inputs["source"] = layout.source(run.source, run.target)
        return inputs | self.shared.inputs[name]

    def transfer_inputs(self, name: str) -> dict[str, str]:
        return {"model": self.layout.run(name, "model"), "data": self.test_data(name)}

    def scoring_inputs(self, name: str) -> dict[str, str]:
        inputs = self.judges(name) | {
            "outputs": self.layout.run(name, "outputs.tsv"),
            "record": self.layout.run(name, "run.json"),
            "data": self.test_data(name),
        }
        if self.needs_all_references(name):
            inputs["references"] = self.layout.all_references(self.rows[name].target)
        return inputs

    def needs_all_references(self, name: str) -> bool:
        """Say whether a row is scored against every set of references, as the first set's own row must be."""
        target = self.rows[name].target
        is_reference = name in self.releases and self.releases[name].is_reference
        wanted = "all_references" in self.experiment.needs(target) - self.left_out.get(name, set())
        return bool(self.experiment.datasets[target].all_references) and (wanted or is_reference)

    def test_data(self, name: str) -> str:
        """Return the folder with the test sentences that a row rewrites."""
        return self.layout.data(self.rows[name].target)

    @cached_property
    def by_output(self) -> dict[str, Job]:
        """Map each path to the job that writes it, as if every run were trained."""
        at, runs = self.layout, self.experiment.runs()
        jobs = {at.data(name): Job("data", {}, name) for name in self.experiment.datasets}
        jobs |= {folder: Job("shared", instance.reads) for folder, instance in self.shared.at.items()}
        for target in self.extra_judges:
            for kind in ("style", *OPTIONAL_KINDS):
                jobs[at.judge(kind, target)] = Job("judge", self.judge_inputs(target), kind)
            if rated := self.experiment.rated_by_people(target):
                jobs[at.style_judge(rated)] = Job("judge", self.judge_inputs(rated), "style")
        for source, target in {(run.source, run.target) for run in runs if run.source}:
            jobs[at.source(source, target)] = Job("source", self.source_inputs(source, target))
            jobs[at.domain_judge(source, target)] = Job("judge", self.judge_inputs(target, source), "domain")
        for run in (*runs, *self._lenders):
            jobs[self.shared.subset(run)] = Job("subset", self.subset_inputs(run.target), run=run)
        for run in runs:
            jobs[at.run(run.name, "model")] = Job("train", self.training_inputs(run.name), run.name, run)
            jobs[at.run(run.name, "outputs.tsv")] = Job("transfer", self.transfer_inputs(run.name), run=run)
        for name, route in self.routes.items():
            data = {"data": self.test_data(name)}
            if route == "copy" or route == "published":
                jobs[at.run(name, "outputs.tsv")] = Job(route, data, name)
            # The outputs count by their date, since they are the same by whichever route they came.
            jobs[at.run(name, "scores.csv")] = Job("score", self.judges(name) | data, name)
        return jobs

    def job_of(self, path: str) -> Job:
        """Find the job that writes a path. A user may also ask for a source, subset or judge of no run."""
        if path in self.by_output:
            return self.by_output[path]
        first, *others = Path(path).name.split("_")
        if Path(path).parent.name == "sources":
            return Job("source", self.source_inputs(first, *others))
        if Path(path).parent.name == "subsets":
            return Job("subset", self.subset_inputs(first))
        return Job("judge", self.judge_inputs(*reversed(others)), first)

    def aligning_stage(self, name: str) -> str:
        """Name the stage that aligns other people's outputs. The toolkit reads those of the user."""
        return "import-outputs" if any(part.own for part in self.releases[name].parts) else "published"

    def judges(self, name: str) -> dict[str, str]:
        """List the folders that score a row: judges by their kind, and shared jobs by their name."""
        run, layout = self.rows[name], self.layout
        folders = {"style": layout.style_judge(run.target)}
        if self.experiment.judges_domain(run):
            folders["domain"] = layout.domain_judge(run.source, run.target)
        folders |= {kind: layout.judge(kind, run.target) for kind in self.extra_judges[run.target]}
        if rated := self.experiment.rated_by_people(run.target):
            folders["people"] = layout.style_judge(rated)
        left_out = self.left_out.get(name, ())
        return {key: path for key, path in (folders | self.borrowed[name]).items() if key not in left_out}

    def leave_out(self, by_row: dict[str, set[str]]) -> None:
        self.left_out = by_row
        self.__dict__.pop("by_output", None)

    def method_modules(self, name: str) -> list[str]:
        """List the modules that a run loads by name, which no import of its stage shows."""
        run = self.rows[name]
        method = registration(run.method)
        own = self.experiment.settings(run).own_modules()
        return [module_of(method.implementation), method.settings.__module__, *own]

    def is_trained(self, name: str) -> bool:
        """Say whether a run's model exists and has the configured settings."""
        return bool(self._provenance(Path(self.layout.run(name, "model")), self.rows[name]))

    def is_kept(self, name: str) -> bool:
        """Say whether `results/reference/` holds the run, with the configured settings."""
        return bool(self._provenance(Path(self.layout.kept(name)), self.rows[name]))

    def trained_models(self) -> list[str]:
        return [self.layout.run(name, "model") for name in self.named("train") if self.is_trained(name)]

    def named(self, *routes: Route) -> list[str]:
        return [name for name, route in self.routes.items() if route in routes]

    def available(self, study: Study | None = None) -> list[str]:
        """List the rows that can be scored, of one study or of all."""
        names = [run.name for run in self.experiment.rows(study)] if study else list(self.rows)
        return [name for name in names if self.routes[name] != "missing"]
