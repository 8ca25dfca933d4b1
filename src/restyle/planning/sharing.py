"""The jobs that runs share. They share one when they would give it the same sentences and settings."""

import hashlib
from collections import defaultdict
from pathlib import Path

from restyle.config.contents import BY_CONTENT
from restyle.config.editor import EditorSettings, FillerJob
from restyle.config.experiment import Experiment
from restyle.config.rls import RlsSettings, Stage, StageJob
from restyle.config.run import Run, percent
from restyle.config.settings import ClassifierJob, WarmStartJob
from restyle.methods import registration
from restyle.planning.layout import Layout


def _name(label: str, job: WarmStartJob | ClassifierJob | StageJob | FillerJob) -> str:
    return f"{label}_{hashlib.sha256(job.model_dump_json(context=BY_CONTENT).encode()).hexdigest()[:8]}"


class Shared:
    def __init__(self, experiment: Experiment) -> None:
        self._experiment, self._layout = experiment, Layout(experiment.name)
        self.warm_starts: dict[str, tuple[Run, WarmStartJob]] = {}
        self.classifiers: dict[str, tuple[str, Run, ClassifierJob]] = {}
        """Each with the path of its sentences."""
        self.stages: dict[Stage, dict[str, tuple[Run, StageJob]]] = defaultdict(dict)
        self.fillers: dict[str, tuple[Run, FillerJob]] = {}
        self.inputs: dict[str, dict[str, str]] = defaultdict(dict)
        """For each run, the folders that it starts from, by the option of `restyle stage train`."""
        for run in experiment.runs():
            self.add(run)

    def subset(self, run: Run) -> str:
        return self._layout.subset(run.target, percent(run.fraction or 1), run.seed)

    def add(self, run: Run) -> None:
        experiment, layout, inputs = self._experiment, self._layout, self.inputs[run.name]
        source, subset = f"{run.source}_{run.target}_seed{run.seed}", Path(self.subset(run)).stem
        if warm_start := experiment.warm_start(run):
            self.warm_starts[name := _name(source, warm_start)] = run, warm_start
            inputs["warm_start"] = layout.warm_start(name)
        sentences = {
            "target": (self.subset(run), subset),
            "source": (layout.source(run.source, run.target), source),
        }
        for domain in filter(
            experiment.settings(run).shares_classifier, registration(run.method).classifiers
        ):
            (path, label), job = sentences[domain], experiment.classifier(run)
            self.classifiers[name := _name(label, job)] = path, run, job
            inputs[f"{domain}_classifier"] = layout.classifier(name)
        for stage in registration(run.method).stages:
            settings = experiment.settings(run)
            if stage == "filler":
                assert isinstance(settings, EditorSettings)
                filler = FillerJob.of(settings, run.seed or 0)
                self.fillers[name := _name(f"{run.source}_{subset}", filler)] = run, filler
                inputs[stage] = layout.filler(name)
                continue
            assert isinstance(settings, RlsSettings)
            stage_job = StageJob.of(stage, settings, run.seed or 0)
            self.stages[stage][name := _name(subset, stage_job)] = run, stage_job
            inputs[stage] = layout.stage(stage, name)
