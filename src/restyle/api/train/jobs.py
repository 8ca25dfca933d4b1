"""The jobs of one run, one after another. They are the stages that the workflow would call."""

import hashlib
import json
import pkgutil
import shutil
from pathlib import Path

from restyle.data.corpus import Dataset, write_corpus
from restyle.data.fetch import fetch, is_fetched
from restyle.data.prepare import prepare, prepare_source
from restyle.data.subsets import subset
from restyle.experiment.experiment import Experiment
from restyle.experiment.run import COPY, Run
from restyle.methods import registration
from restyle.methods.declaration import module_of
from restyle.planning.jobs import Jobs
from restyle.planning.layout import Layout
from restyle.planning.own_files import downloads_among
from restyle.stages.judges import train_text_cnn
from restyle.stages.outputs import write_copy
from restyle.stages.score import open_judges, score_run
from restyle.stages.shared_job import run_shared_job
from restyle.stages.train import train_run
from restyle.stages.transfer import transfer_test
from restyle.storage.contents import BY_CONTENT, require_named_files
from restyle.storage.files import write_text
from restyle.storage.fingerprints import fingerprint


class OneRun:
    """It works in `folder`, and skips each job whose result is there and was made from the same things."""

    def __init__(self, experiment: Experiment, run: Run, folder: Path, threads: int) -> None:
        self._experiment, self._run, self._folder = experiment, run, folder
        self._at = Layout(experiment.name, str(folder))
        self._jobs = Jobs(experiment, self._at)
        self._hardware = experiment.device, threads
        self._method_code = fingerprint(*self._jobs.method_modules(run.name))

    def make(self) -> tuple[Path, Path]:
        """Train and score the run. Returns its folder, and that of copying the input."""
        run, at = self._run, self._at
        if rehearsal := registration(run.method).rehearsal:
            pkgutil.resolve_name(rehearsal)(self._experiment.settings(run))
        data = self._prepare(run.target)
        inputs = {name: Path(path) for name, path in self._jobs.training_inputs(run.name).items()}
        if run.source and self._is_due(inputs["source"], "", source := self._prepare(run.source), data):
            prepare_source(Dataset(source), Dataset(data), inputs["source"])
        if self._is_due(inputs["subset"], "", data):
            write_corpus(inputs["subset"], subset(Dataset(data), 1, run.seed or 0))
        settings = self._experiment.judges.style
        if self._is_due(inputs["judge"], settings.model_dump_json(), data):
            train_text_cnn(data, None, settings, inputs["judge"], *self._hardware)
        self._shared_jobs()

        ours, copy = Path(at.run(run.name)), Path(at.run(Run(method=COPY, target=run.target).name))
        settings_by_content = self._experiment.job(run, BY_CONTENT).model_dump_json()
        if self._is_due(ours / "model", self._method_code + settings_by_content, *inputs.values()):
            train_run(self._experiment.job(run), inputs, ours / "model", *self._hardware)
        transfer_test(ours / "model", Dataset(data), ours, *self._hardware)
        write_copy(Dataset(data), copy)
        judges = open_judges({"style": inputs["judge"]})
        for folder in (ours, copy):
            score_run(folder, Dataset(data), judges)
        return ours, copy

    def _prepare(self, name: str) -> Path:
        recipe, folder = self._experiment.recipe(name), Path(self._at.data(name))
        if self._is_due(folder, recipe.model_dump_json(context=BY_CONTENT)):
            for path in downloads_among(recipe.parts()):
                if not is_fetched(download := self._experiment.downloads()[path], self._folder / path):
                    fetch(download, self._folder / path)
            prepare(recipe.downloaded_to(self._folder), folder)
        return folder

    def _shared_jobs(self) -> None:
        for job, instances in self._jobs.shared.instances.items():
            for name, instance in instances.items():
                require_named_files(instance.settings)
                folder, reads = Path(self._at.shared(job, name)), list(map(Path, instance.reads.values()))
                code = fingerprint(module_of(instance.job.implementation))
                if self._is_due(folder, code + instance.model_dump_json(BY_CONTENT), *reads):
                    run_shared_job(
                        job, json.loads(instance.model_dump_json()), reads, folder, *self._hardware
                    )

    def _is_due(self, result: Path, settings: str, *inputs: Path) -> bool:
        """Whether the job must run. If so, any result of other settings, inputs or code is removed.

        A job writes its result atomically, so the hash of what it is made from can be noted beforehand.
        """
        made_from = [fingerprint(__name__), settings, *(_note_of(path).read_text() for path in inputs)]
        digest, note = hashlib.sha256(repr(made_from).encode()).hexdigest(), _note_of(result)
        if result.exists() and note.is_file() and note.read_text() == digest:
            return False
        if result.is_dir():
            shutil.rmtree(result)
        result.unlink(missing_ok=True)
        write_text(note, digest)
        return True


def _note_of(result: Path) -> Path:
    return result.with_name(f"{result.name}.made-from")
