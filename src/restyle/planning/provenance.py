"""What each result is made from, and whether that is still so.

Each job leaves a record of two hashes. One covers its settings and data, and the other its code. Both
include those of the jobs that it reads. The rules take the same hashes as a parameter, so Snakemake,
`restyle status`, `keep_training` and `restyle train` agree on what is out of date.
"""

import hashlib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel

from restyle.methods import all_shared_jobs
from restyle.methods.declaration import module_of
from restyle.metrics import metric_modules
from restyle.planning.jobs import Job, Jobs
from restyle.planning.reruns import stage_code
from restyle.storage.contents import BY_CONTENT, UNTRACKED
from restyle.storage.files import write_text

# Why a result must be made again. A result without a record counts as made by other code.
Change = Literal["missing", "inputs", "code"]

_JUDGE_STAGES = {"style": "judge", "domain": "judge"}
_PLAIN_STAGES = {"source": "prepare-source"}


class MadeFrom(NamedTuple):
    inputs: str
    code: str
    scorers: str = ""
    """For a row's scores, the names of their judges, joined by commas."""

    def __str__(self) -> str:
        return " ".join(filter(None, self))


def _hash(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def _changed_values(settings: BaseModel) -> str:
    """Dump the values that differ from their defaults, so that a setting added later changes no hash."""
    return settings.model_dump_json(context=BY_CONTENT, exclude_defaults=True, exclude=UNTRACKED)


class Provenance:
    """Compares results with the present. `predictions` gives the folders of a row's stored predictions."""

    def __init__(self, jobs: Jobs, predictions: Callable[[str], Mapping[str, str]] = lambda name: {}) -> None:
        self.jobs, self._predictions = jobs, predictions
        self._present: dict[str, MadeFrom] = {}

    def present(self, path: str) -> MadeFrom:
        """Hash what the result at `path` would be made from now."""
        if path not in self._present:
            job = self.jobs.job_of(path)
            values, code = self._own(job, path)
            reads = [self.present(each) for each in job.reads.values()]
            inputs = _hash(values, *(each.inputs for each in reads))
            scorers = ",".join(self.scorers(job.name)) if job.kind == "score" else ""
            self._present[path] = MadeFrom(inputs, _hash(code, *(each.code for each in reads)), scorers)
        return self._present[path]

    def change(self, path: str) -> Change | None:
        """Say why the result at `path` is out of date, or None if it is not."""
        if not Path(path).exists():
            return "missing"
        recorded, present = self._recorded(path), self.present(path)
        if recorded.inputs and recorded.inputs != present.inputs:
            return "inputs"
        return None if recorded.code == present.code else "code"

    def _recorded(self, path: str) -> MadeFrom:
        record = Path(self.jobs.layout.made_from(path))
        words = record.read_text(encoding="utf-8").split() if record.is_file() else []
        inputs, code, scorers, *_ = *words, "", "", ""
        return MadeFrom(inputs, code, scorers)

    def has_outputs(self, name: str) -> bool:
        """Tell whether a row's outputs exist and are up to date."""
        outputs = self.jobs.layout.run(name, "outputs.tsv")
        is_stored = self.jobs.routes[name] in ("take-over", "as-is")
        return Path(outputs).is_file() if is_stored else not self.change(outputs)

    def scorers(self, name: str) -> dict[str, str]:
        """List all that scores a row, by the names that metrics give their needs."""
        jobs, found = self.jobs, {**self.jobs.judges(name), **self._predictions(name)}
        if jobs.needs_all_references(name):
            found["all_references"] = jobs.layout.all_references(jobs.rows[name].target)
        return found

    def scored_with(self, name: str) -> set[str]:
        """Name what last scored a row. Scores whose record does not say so had all that is configured."""
        scores = self.jobs.layout.run(name, "scores.csv")
        if recorded := self._recorded(scores).scorers:
            return set(recorded.split(","))
        return set(self.scorers(name)) if Path(scores).is_file() else set()

    def leave_out(self, by_row: dict[str, set[str]]) -> None:
        """Score each row without these of its `scorers`."""
        self.jobs.leave_out(by_row)
        self._present = {path: each for path, each in self._present.items() if not each.scorers}

    def can_be_kept(self, path: str) -> bool:
        """Tell whether a result and all that it reads exist, and nothing but their code has changed."""
        reads = self.jobs.job_of(path).reads.values()
        return self.change(path) in (None, "code") and all(map(self.can_be_kept, reads))

    def record(self, path: str) -> None:
        """Note that the result at `path` is up to date."""
        write_text(Path(self.jobs.layout.made_from(path)), f"{self.present(path)}\n")

    def _own(self, job: Job, path: str) -> tuple[Any, str]:
        """Return a job's own settings, and the fingerprint of its own code."""
        jobs, experiment = self.jobs, self.jobs.experiment
        match job.kind:
            case "data":
                recipe = experiment.recipe(job.name)
                code = stage_code("import-corpus" if recipe.has_own_files() else "prepare")
                return (experiment.corpus_hash(job.name), _changed_values(recipe)), code
            case "judge":
                code = stage_code(_JUDGE_STAGES.get(job.name, f"{job.name}-judge"))
                return _changed_values(getattr(experiment.judges, job.name)), code
            case "shared":
                instance = jobs.shared.at[path]
                return instance.hash(), stage_code("shared-job", module_of(instance.job.implementation))
            case "train":
                code = stage_code("train", *jobs.method_modules(job.name))
                return _changed_values(experiment.settings(jobs.rows[job.name])), code
            case "published":
                return _changed_values(jobs.releases[job.name]), stage_code(jobs.aligning_stage(job.name))
            case "score":
                judges = [*jobs.judges(job.name), *self._predictions(job.name)]
                borrowed = [name for name in judges if name in jobs.borrowed[job.name]]
                openers = [module_of(all_shared_jobs()[name].opener) for name in borrowed]
                values = (judges, jobs.needs_all_references(job.name))
                return values, stage_code("score", *metric_modules(judges), *openers)
        return None, stage_code(_PLAIN_STAGES.get(job.kind, job.kind))
