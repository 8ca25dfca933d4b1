"""Which runs are trained, taken over, used as they are, or missing."""

import hashlib
from collections import defaultdict
from pathlib import Path
from typing import Literal

from restyle.config.experiment import Experiment
from restyle.config.run import COPY, Run, percent
from restyle.config.settings import ClassifierJob, WarmStartJob
from restyle.config.study import Study
from restyle.files import read_record
from restyle.methods import registration
from restyle.planning.layout import Layout

Route = Literal["train", "transfer", "take-over", "as-is", "missing", "published", "copy"]


def _shared_name(label: str, job: WarmStartJob | ClassifierJob) -> str:
    return f"{label}_{hashlib.sha256(job.model_dump_json().encode()).hexdigest()[:8]}"


class Jobs:
    def __init__(self, experiment: Experiment) -> None:
        self.experiment = experiment
        self.layout = Layout(experiment.name)
        self.warnings: list[str] = []
        studies = experiment.studies.values()
        self.rows = {run.name: run for study in studies for run in experiment.rows(study)}
        self.releases = {
            run.name: each for study in studies for run, each in experiment.releases(study).items()
        }
        self.routes = {name: self._route(run) for name, run in self.rows.items()}
        self.warm_starts: dict[str, tuple[Run, WarmStartJob]] = {}
        self.warm_start_of: dict[str, str] = {}
        self.classifiers: dict[str, tuple[str, Run, ClassifierJob]] = {}
        """Each with the path of its sentences."""
        self.classifiers_of: dict[str, dict[str, str]] = defaultdict(dict)
        for run in experiment.runs():
            self._share(run)

    def _share(self, run: Run) -> None:
        """Runs share a job when they would give it the same sentences and settings."""
        source, from_source = (
            self.layout.source(run.source, run.target),
            f"{run.source}_{run.target}_seed{run.seed}",
        )
        if warm_start := self.experiment.warm_start(run):
            self.warm_start_of[run.name] = name = _shared_name(from_source, warm_start)
            self.warm_starts[name] = run, warm_start
        subset = self.layout.subset(run.target, percent(run.fraction or 1), run.seed)
        sentences = {"target": (subset, Path(subset).stem), "source": (source, from_source)}
        for domain in registration(run.method).classifiers:
            (path, label), job = sentences[domain], self.experiment.classifier(run)
            self.classifiers_of[run.name][domain] = name = _shared_name(label, job)
            self.classifiers[name] = path, run, job

    def _route(self, run: Run) -> Route:
        if run.method == COPY:
            return "copy"
        if run.name in self.releases:
            return "published"
        folder = Path(self.layout.run(run.name))
        has_outputs = (folder / "outputs.tsv").is_file()
        if self.experiment.take_over and self._provenance(Path(self.layout.kept(run.name)), run):
            return "as-is" if has_outputs and self._provenance(folder, run) == "trained" else "take-over"
        if self.experiment.train:
            return "train"
        if has_outputs and self._provenance(folder, run):
            return "as-is"
        return "transfer" if self._provenance(folder / "model", run) else "missing"

    def _provenance(self, folder: Path, run: Run) -> str | None:
        """Of the run stored in `folder`, if there is one and it has the configured settings."""
        path = folder / "run.json"
        if not path.is_file():
            return None
        record, wanted = read_record(path, "run"), self.experiment.job(run).model_dump(mode="json")
        # Parsing gives a setting that is younger than the record its default.
        settings = registration(run.method).settings.parse(record["settings"], str(path))
        if settings.model_dump(mode="json") != wanted["settings"] or record["data"] != wanted["data"]:
            self.warnings.append(f"Not using {folder}: its settings are not the configured ones.")
            return None
        return record["provenance"]

    def named(self, *routes: Route) -> list[str]:
        return [name for name, route in self.routes.items() if route in routes]

    def available(self, study: Study | None = None) -> list[str]:
        """The rows of one study, or of all, that can be scored."""
        names = [run.name for run in self.experiment.rows(study)] if study else list(self.rows)
        return [name for name in names if self.routes[name] != "missing"]
