"""Plans the predictions of `success` and the study of agreement, and lists an experiment's downloads."""

import re
from pathlib import Path

from restyle.data.registry import Part
from restyle.installed import PRETRAINED
from restyle.metrics import metric
from restyle.planning.jobs import Jobs
from restyle.planning.plans import AgreementPlan, RatedSet
from restyle.toolkit.success.models import MODELS
from restyle.toolkit.success.predictions import StoredPredictions, fingerprint, fingerprint_for


def rated_name(target: str) -> str:
    """Name the folder with the features of a target's rated outputs. No run has such a name."""
    return f"rated.{target}"


class PredictionPlan:
    """Decides which rows get predictions. They are slow, so only rows of studies that show them do."""

    def __init__(self, jobs: Jobs) -> None:
        self._jobs, experiment = jobs, jobs.experiment
        targets = {run.target for run in jobs.rows.values()}
        self.rated_targets = [target for target in experiment.agreement if target in targets]
        showing = [
            study
            for study in experiment.studies.values()
            if any("success" in metric(name).needs for name in study.needed())
        ]
        rows = dict.fromkeys(name for study in showing for name in jobs.available(study))
        rated = [rated_name(target) for target in self.rated_targets]
        self.taken_over = [
            name for name in rows if self._is_stored(name) and self._is_kept(name, self.fingerprint(name))
        ]
        self.taken_over += [name for name in rated if self._is_kept(name, fingerprint(with_heads=False))]
        others = [name for name in (*rows, *rated) if name not in self.taken_over]
        self.made = others if PRETRAINED.installed() else []
        self.warnings = (
            [f"The columns of success stay empty. {PRETRAINED.advice()}"] if others != self.made else []
        )

    def _is_stored(self, name: str) -> bool:
        """Tell whether the row's outputs are those from which the committed results were made."""
        release = self._jobs.releases.get(name)
        return not release.own if release else self._jobs.routes[name] in ("take-over", "copy")

    def _is_kept(self, name: str, wanted: str) -> bool:
        folder = Path(self._jobs.layout.kept_predictions(name))
        return self._jobs.experiment.take_over and bool(StoredPredictions.current(folder, wanted))

    def fingerprint(self, name: str) -> str:
        return fingerprint_for(self._jobs.experiment.datasets[self._jobs.rows[name].target].styles)

    def folders(self) -> list[str]:
        return [self._jobs.layout.predictions(name) for name in (*self.taken_over, *self.made)]

    def input_of(self, name: str) -> dict[str, str]:
        has_some = name in self.taken_over or name in self.made
        has_some &= "success" not in self._jobs.left_out.get(name, ())
        return {"success": self._jobs.layout.predictions(name)} if has_some else {}

    def judges_of_rated(self, target: str) -> dict[str, str]:
        """Collect by kind the judges of the target's rows. The domain judge is that of the first source."""
        rows = [name for name, run in self._jobs.rows.items() if run.target == target]
        judges: dict[str, str] = {}
        for name in rows:
            judges = self._jobs.judges(name) | judges
        return judges | self.input_of(rated_name(target))

    def agreement_plan(self) -> AgreementPlan:
        layout, sets = self._jobs.layout, []
        for target in self.rated_targets:
            entry = self._jobs.experiment.datasets[target]
            ratings = entry.ratings
            assert ratings
            sets.append(
                RatedSet(
                    name=ratings.title.lower() if ratings.title else target,
                    label=ratings.title or entry.label,
                    scores=layout.rated(target),
                    human=ratings.human,
                    note=ratings.note,
                )
            )
        first = self.rated_targets[0]
        rows = [name for name, run in self._jobs.rows.items() if run.target == first and self.input_of(name)]
        # Only ratings of test sentences leave some of those unrated.
        if not (first_ratings := self._jobs.experiment.datasets[first].ratings) or not first_ratings.part:
            rows = []
        return AgreementPlan(sets=sets, systems={name: layout.run(name, "sentences.csv") for name in rows})


def needed_files(jobs: Jobs) -> list[str]:
    """List the files that an experiment would download."""
    experiment, parts = jobs.experiment, list[Part]()
    for name in {name for run in jobs.rows.values() for name in (run.target, run.source) if name}:
        parts += experiment.recipe(name).parts()
        if name in experiment.agreement and (ratings := experiment.datasets[name].ratings):
            parts += [*ratings.parts(), *experiment.datasets[name].all_references]
    for name, run in jobs.rows.items():
        if name in jobs.releases:
            parts += jobs.releases[name].parts
        if jobs.needs_all_references(name):
            parts += experiment.datasets[run.target].all_references
    return sorted({str(part.location) for part in parts if not part.path})


def needed_models(jobs: Jobs, predictions: PredictionPlan) -> list[str]:
    """List the models that an experiment would download, each as NAME@COMMIT."""
    settings = [jobs.experiment.settings(jobs.rows[name]) for name in jobs.named("train", "transfer")]
    texts = " ".join({each.model_dump_json() for each in settings if each.extra()})
    named = re.findall(r'"([\w./-]+@[0-9a-f]{40})"', texts)
    return sorted({*named, *(MODELS.values() if predictions.made else ())})
