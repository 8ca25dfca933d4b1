"""Which runs are trained, taken over, used as they are, or missing."""

from collections import defaultdict
from pathlib import Path
from typing import Literal

from restyle.experiment.checks import idle_methods, same_variants
from restyle.experiment.experiment import Experiment
from restyle.experiment.run import COPY, Run
from restyle.experiment.study import Study
from restyle.methods import registration, shared_jobs
from restyle.methods.declaration import module_of
from restyle.metrics import borrowed_judges
from restyle.planning.layout import Layout
from restyle.planning.sharing import Shared
from restyle.planning.tables import skipped
from restyle.storage.files import read_record

Route = Literal["train", "transfer", "take-over", "as-is", "missing", "published", "copy"]


class Jobs:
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
        self.borrowed: dict[str, dict[str, str]] = defaultdict(dict)
        """For each row, the folders of the shared jobs that score it, by name."""
        for study in studies:
            self._borrow_judges(study)
            self.warnings += [skipped(experiment, name) for name in experiment.lacking(study)]
            self.warnings += [f"{reason}." for reason in idle_methods(experiment, study)]
            self.warnings += same_variants(experiment, study)
        self.warnings += [
            f"No study has the target {outputs.target}, so the outputs {name} are in no table."
            for name, outputs in experiment.outputs.items()
            if not any(outputs.target in experiment.targets_of(study) for study in studies)
        ]
        self.warnings = list(dict.fromkeys(self.warnings))

    def _borrow_judges(self, study: Study) -> None:
        """All of a target's rows get the same one: that of the run with the most data and the first seed."""
        for job, method in borrowed_judges(study.shown()).items():
            fraction, seed = max(self.experiment.axis(study, "fractions")), self.experiment.seeds[0]
            for row in self.experiment.rows(study):
                lender = Run(method=method, target=row.target, fraction=fraction, seed=seed)
                self.borrowed[row.name][job] = self.shared.add(shared_jobs(method)[job], lender)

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

    def needs_all_references(self, name: str) -> bool:
        """Only then are they downloaded. The first set's own row has nothing else to be scored against."""
        target = self.rows[name].target
        is_reference = name in self.releases and self.releases[name].is_reference
        wanted = "all_references" in self.experiment.needs(target) or is_reference
        return bool(self.experiment.datasets[target].all_references) and wanted

    def training_inputs(self, name: str) -> dict[str, str]:
        run, layout = self.rows[name], self.layout
        inputs = {
            "subset": self.shared.subset(run),
            "data": layout.data(run.target),
            "judge": layout.style_judge(run.target),
        }
        if run.source:
            inputs["source"] = layout.source(run.source, run.target)
        return inputs | self.shared.inputs[name]

    def judges(self, name: str) -> dict[str, str]:
        """The folders of all that score a row: judges by their kind, and shared jobs by their name."""
        run, layout = self.rows[name], self.layout
        folders = {"style": layout.style_judge(run.target)}
        if self.experiment.judges_domain(run):
            folders["domain"] = layout.domain_judge(run.source, run.target)
        folders |= {kind: layout.judge(kind, run.target) for kind in self.extra_judges[run.target]}
        return folders | self.borrowed[name]

    def method_modules(self, name: str) -> list[str]:
        """Those that a run loads by their names, and that no import of its stage therefore shows."""
        run = self.rows[name]
        method = registration(run.method)
        own = self.experiment.settings(run).own_modules()
        return [module_of(method.implementation), method.settings.__module__, *own]

    def is_trained(self, name: str) -> bool:
        """Whether its model is here, and has the configured settings."""
        return bool(self._provenance(Path(self.layout.run(name, "model")), self.rows[name]))

    def trained_models(self) -> list[str]:
        return [self.layout.run(name, "model") for name in self.named("train") if self.is_trained(name)]

    def named(self, *routes: Route) -> list[str]:
        return [name for name, route in self.routes.items() if route in routes]

    def available(self, study: Study | None = None) -> list[str]:
        """The rows of one study, or of all, that can be scored."""
        names = [run.name for run in self.experiment.rows(study)] if study else list(self.rows)
        return [name for name in names if self.routes[name] != "missing"]
