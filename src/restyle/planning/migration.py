"""Finding the shared jobs that earlier releases stored under other names."""

import hashlib
import re
import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from restyle.planning.jobs import Instance, Jobs
from restyle.planning.layout import Layout
from restyle.storage.contents import BY_CONTENT
from restyle.storage.files import atomic, read_record, write_record

# Where restyle 0.1.0 stored shared jobs. The others were under `shared/`, with another hash in their names.
OLD_PLACES = {
    "warm_start": "warm-starts/",
    "target_classifier": "classifiers/",
    "source_classifier": "classifiers/",
    "filler": "fillers/",
    "vectors": "rls/vectors_",
    "evaluator": "rls/evaluator_",
    "generator": "rls/generator_",
}


def move_shared_jobs(jobs: Jobs) -> None:
    """Put the shared jobs that earlier releases stored where they are looked for now."""
    moved: dict[Path, Path] = {}
    for old, new in _renamings(jobs):
        if new.exists():
            continue
        if old in moved:
            with atomic(new) as partial:
                shutil.copytree(moved[old], partial)
        elif old.is_dir() and str(old) not in jobs.shared.at:
            if old.parent.name == "classifiers":
                kind = jobs.shared.at[str(new)].job.name.replace("_", "-")
                write_record(old / f"{kind}.json", kind, read_record(old / "classifier.json", "classifier"))
            new.parent.mkdir(exist_ok=True)
            moved[old] = old.rename(new)


def _renamings(jobs: Jobs) -> Iterator[tuple[Path, Path]]:
    """List each job's earlier and present folder. A job that now depends on more may have become several."""
    for folder, instance in jobs.shared.at.items():
        yield _first_place(jobs.layout, Path(folder), instance), Path(folder)
    for run in jobs.experiment.runs():
        for folder in jobs.shared.inputs[run.name].values():
            instance = jobs.shared.at[folder]
            if instance.job.depended_on:
                settings = instance.job.depended_on(jobs.experiment.settings(run))
                released = replace(instance, settings={**instance.settings, **settings})
                yield Path(f"{folder.rpartition('_')[0]}_{released.hash()}"), Path(folder)
                yield _first_place(jobs.layout, Path(folder), released), Path(folder)


def _first_place(layout: Layout, folder: Path, instance: Instance) -> Path:
    """Name the folder that 0.1.0 gave a job."""
    job = instance.job.name
    sentences = folder.name.removeprefix(f"{job}_").rpartition("_")[0]
    return Path(layout.file(f"{OLD_PLACES.get(job, f'shared/{job}_')}{sentences}_{_old_hash(instance)}"))


def _old_hash(instance: Instance) -> str:
    """Compute 0.1.0's hash of a job. It left out an empty `selection.patience`, and all later settings."""
    text = re.sub(r'("sentences":\w+),"patience":null', r"\1", instance.model_dump_json(BY_CONTENT))
    text = re.sub(r',"patience":null(?=},"discriminator")', "", text)
    if instance.job.name.endswith("_classifier"):
        text = text.replace(',"passes":null', "")
    text = re.sub(r',"(whole_pool|glorot|padded_encoder|linear|squared_error)":false', "", text)
    text = re.sub(r',"padding":0(\.0)?(?=})', "", text)
    return hashlib.sha256(text.encode()).hexdigest()[:8]
