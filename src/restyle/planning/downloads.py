"""All that an experiment would download."""

import re

from restyle.data.registry import Part
from restyle.metrics.success.models import MODELS
from restyle.planning.jobs import Jobs
from restyle.planning.success import Predictions


def needed_files(jobs: Jobs) -> list[str]:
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


def needed_models(jobs: Jobs, predictions: Predictions) -> list[str]:
    """Each as NAME@COMMIT. One in a folder needs no download."""
    settings = [jobs.experiment.settings(jobs.rows[name]) for name in jobs.named("train", "transfer")]
    texts = " ".join({each.model_dump_json() for each in settings if each.extra()})
    named = re.findall(r'"([\w./-]+@[0-9a-f]{40})"', texts)
    return sorted({*named, *(MODELS.values() if predictions.made else ())})
