"""Which runs are trained, taken over, used as they are, or missing."""

from pathlib import Path
from typing import Literal

from restyle.config.checks import idle_methods
from restyle.config.experiment import Experiment
from restyle.config.run import COPY, Run
from restyle.config.study import Study
from restyle.files import read_record
from restyle.methods import registration
from restyle.planning.layout import Layout
from restyle.planning.plans import skipped
from restyle.planning.sharing import Shared

Route = Literal["train", "transfer", "take-over", "as-is", "missing", "published", "copy"]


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
        self.shared = Shared(experiment)
        self.evaluators: dict[str, str] = {}
        """For the rows that are scored by the evaluator of RLS, its folder."""
        for study in studies:
            self._evaluate(study)
            self.warnings += [skipped(experiment, name) for name in experiment.lacking(study)]
            self.warnings += [f"{reason}." for reason in idle_methods(experiment, study)]
        self.warnings += [
            f"No study has the target {outputs.target}, so the outputs {name} are in no table."
            for name, outputs in experiment.outputs.items()
            if not any(outputs.target in experiment.targets_of(study) for study in studies)
        ]
        self.warnings = list(dict.fromkeys(self.warnings))

    def _evaluate(self, study: Study) -> None:
        """All of a target's rows get one evaluator: that of RLS with the most data and the first seed."""
        if {"evaluator_semantic", "evaluator_style"} & {*study.metrics, *study.curves}:
            fraction, seed = max(self.experiment.axis(study, "fractions")), self.experiment.seeds[0]
            for row in self.experiment.rows(study):
                self.shared.add(run := Run(method="rls", target=row.target, fraction=fraction, seed=seed))
                self.evaluators[row.name] = self.shared.inputs[run.name]["evaluator"]

    def _route(self, run: Run) -> Route:
        if run.method == COPY:
            return "copy"
        if run.name in self.releases:
            return "published"
        folder = Path(self.layout.run(run.name))
        has_outputs = (folder / "outputs.tsv").is_file()
        if self.experiment.take_over and self._provenance(Path(self.layout.kept(run.name)), run):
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
