"""An experiment's configuration, and its expansion into runs."""

import hashlib
from collections.abc import Iterator, Mapping
from itertools import product
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, NonNegativeInt, PositiveInt, PrivateAttr, field_validator

from restyle.data.registry import DOWNLOADS, DatasetEntry, Download, Origin, Pool, Recipe, Release
from restyle.data.settings import DataSettings
from restyle.experiment.corpora import OwnCorpus, OwnOutputs
from restyle.experiment.run import COPY, Run, TrainingJob
from restyle.experiment.study import Axes, FigureKind, Match, Study, Survey, among, run_of_release
from restyle.methods import method_names, registration
from restyle.methods.settings import MethodSettings
from restyle.metrics import metric
from restyle.metrics.scorer import OPTIONAL_KINDS
from restyle.metrics.settings import Judges
from restyle.settings import Fraction, Name, Strict, VariantName, bad_configuration, merge
from restyle.storage.contents import BY_CONTENT


class Override(Strict):
    when: Match
    set: dict[str, Any]


class Experiment(Strict):
    name: Name
    """Results go to `results/<name>/`."""
    methods: list[Name]
    """Methods to train."""
    variants: list[str] = Field(default=[""], min_length=1)
    """Named changes of settings, from `overrides` or `variant_settings`. "" is the method itself."""
    sources: list[Name] = Field(default_factory=list)
    """Source domains, for the methods that use one."""
    targets: list[Name] = Field(min_length=1)
    """Target domains."""
    fractions: list[Fraction] = Field(min_length=1)
    """Shares of the target's training set, above 0 and up to 1."""
    seeds: list[NonNegativeInt] = Field(default=[1], min_length=1)
    """A seed decides the subset, the first weights and the batches."""
    exclude: list[Match] = Field(default_factory=list)
    """Runs to leave out, such as `{method: dast-c, fraction: [0.1, 1]}`."""
    studies: dict[Name, Study] = Field(min_length=1)
    """Tables and figures by name. The first is printed at the end."""
    surveys: dict[Name, Survey] = Field(default_factory=dict)
    """Human evaluations by name, for the targets `sheets` and `ratings`."""
    agreement: list[Name] = Field(default_factory=list)
    """Targets with human ratings, for the [metrics' agreement](../reference/metrics.md#success) with them."""
    full_size: Name | None = None
    """An experiment at the papers' sizes. Its committed verdicts stand beside this one's in `claims`."""
    corpora: dict[Name, OwnCorpus] = Field(default_factory=dict)
    """Your own corpora by name, to use as targets or sources."""
    outputs: dict[Name, OwnOutputs] = Field(default_factory=dict)
    """Other systems' outputs by name. Each is a row in every study of its target."""
    data: dict[Name, DataSettings] = Field(default_factory=dict)
    """How to prepare each data set."""
    folders: dict[Name, Path] = Field(default_factory=dict)
    """Your copies of corpora that are given out on request, such as `{gyafc: ~/GYAFC_Corpus}`."""
    stand_ins: dict[Name, Name] = Field(default_factory=dict)
    """What replaces such a corpus while it has no folder, such as `{enron: enron-open}`. Tables say so."""
    judges: Judges = Judges()
    """How to train the judges."""
    training: dict[str, Any] = Field(default_factory=dict)
    """Training settings of all runs. A method takes the keys that it has."""
    overrides: list[Override] = Field(default_factory=list)
    """Changes to `training` for some runs: `{when: {method: dast}, set: {...}}`. Later ones win."""
    variant_settings: dict[VariantName, dict[str, Any]] = Field(default_factory=dict)
    """Changes to `training` by variant. They beat `overrides`, except those that name the variant."""
    device: Literal["auto", "cpu", "cuda"] = "auto"
    """Where to train. `auto` is CUDA if there is a device."""
    jobs_per_gpu: PositiveInt = 4
    """How many jobs share one GPU. At most one of them tunes a pretrained model."""
    threads: PositiveInt = 1
    """Threads of each training job. Two jobs with one thread each get more done than one job with two."""
    minutes: PositiveInt | None = None
    """Time that every training job asks of a cluster. Empty: three times the job's own estimate."""
    memory_mb: PositiveInt | None = None
    """Memory that every training job asks of a cluster. Empty: it follows the size of the job's corpora."""
    gpu_partition: str | None = None
    """The SLURM partition of the jobs that ask for a GPU. All other jobs go to the default partition."""
    take_over: bool = False
    """Use the runs in `results/reference/<name>/` in place of training them."""
    train: bool = True
    """If false, make tables and figures from the runs that exist, and mark the rest as missing."""
    origins: dict[Name, Origin] = Field(default_factory=dict)
    """Downloads, added to those in `config/datasets.yaml`."""
    datasets: dict[Name, DatasetEntry] = Field(default_factory=dict)
    """Data sets, added to those in `config/datasets.yaml`."""

    _settings: dict[Run, MethodSettings] = PrivateAttr(default_factory=dict)
    _changes: dict[str, Override] = PrivateAttr(default_factory=dict)
    _needs: dict[str, set[str]] = PrivateAttr(default_factory=dict)
    _hashes: dict[str, str] = PrivateAttr(default_factory=dict)
    _runs: dict[str, list[Run]] = PrivateAttr(default_factory=dict)

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        """Copy the experiment without its caches, since the copy may have other settings."""
        copy = super().model_copy(update=update, deep=deep)
        copy._settings, copy._changes, copy._needs, copy._runs, copy._hashes = {}, {}, {}, {}, {}
        return copy

    @field_validator("name")
    @classmethod
    def _not_reserved(cls, name: str) -> str:
        if name == "reference":
            raise ValueError("`reference` is the folder of committed results; choose another name")
        return name

    @field_validator("studies")
    @classmethod
    def _not_targets(cls, studies: dict[str, Study]) -> dict[str, Study]:
        if taken := {"all", "judges", "reference", "claims", "agreement", "sheets", "ratings"} & set(studies):
            raise ValueError(f"`{min(taken)}` is a target of the workflow already; choose another name")
        return studies

    def corpus(self, name: str) -> str:
        return self.datasets[name].corpus or name

    def folder(self, name: str) -> Path | None:
        given = self.folders.get(self.corpus(name))
        return given.expanduser() if given else None

    def has(self, name: str) -> bool:
        """Tell whether a data set can be read. One that is given out on request needs the user's folder."""
        return bool(self.folder(name)) or not self.datasets[name].on_request

    def lacking(self, study: Study) -> list[str]:
        """List the data sets that the study cannot read. Their runs are skipped, or get a stand-in."""
        names = []
        for group in study.groups or [study]:
            used = any(registration(method).uses_source for method in self._asked(study, group, "methods"))
            names += self._asked(study, group, "targets")
            names += self._asked(study, group, "sources") if used else []
        return [name for name in dict.fromkeys(names) if not self.has(name)]

    def stand_in(self, study: Study, name: str) -> str | None:
        return (self.stand_ins | study.stand_ins).get(name)

    def targets_of(self, study: Study) -> list[str]:
        asked = [match.wanted() for match in (*self.exclude, *study.exclude)]
        left_out = [name for each in asked if each.keys() == {"target"} for name in each["target"]]
        return [name for name in self.axis(study, "targets") if self.has(name) and name not in left_out]

    def _asked(self, study: Study, group: Axes, name: str) -> list[Any]:
        for owner in (group, study):
            if name == "variants" and owner.sweep:
                return list(owner.swept())
            if getattr(owner, name) is not None:
                return getattr(owner, name)
        return getattr(self, name)

    def axis(self, study: Study, name: str, *groups: Axes) -> list[Any]:
        """List the values of an axis, such as `targets`, in some of the study's groups or in all."""
        values = [
            each for group in groups or study.groups or [study] for each in self._asked(study, group, name)
        ]
        if name in ("sources", "targets"):
            values = [each if self.has(each) else self.stand_in(study, each) or each for each in values]
        return list(dict.fromkeys(values))

    def _expand(self, study: Study, group: Axes) -> Iterator[Run]:
        names = ("targets", "fractions", "methods", "variants", "seeds")
        offered = self.axis(study, "sources", group)
        for target, fraction, method, variant, seed in product(
            *(self.axis(study, name, group) for name in names)
        ):
            sources = [""]
            if registration(method).uses_source and not self.takes_pairs(method, target):
                sources = [source for source in offered if source != target]
                if not offered:
                    free = ", ".join(name for name in method_names() if not registration(name).uses_source)
                    raise bad_configuration(
                        f"sources: {method} needs a source domain. Name one, or keep to the methods that "
                        f"need none: {free}"
                    )
            for source in sources:
                run = Run(
                    method=method, variant=variant, source=source, target=target, fraction=fraction, seed=seed
                )
                excluded = any(match(run) for match in (*self.exclude, *study.exclude))
                if not excluded and all(map(self.has, filter(None, [source, target]))):
                    yield run

    def runs(self, study: Study | None = None) -> list[Run]:
        """List the runs that one study trains, or that all studies do."""
        studies = [study] if study else self.studies.values()
        return list(dict.fromkeys(run for each in studies for run in self._runs_of(each)))

    def _runs_of(self, study: Study) -> list[Run]:
        key = study.model_dump_json()
        if key not in self._runs:
            self._runs[key] = [run for group in study.groups or [study] for run in self._expand(study, group)]
        return self._runs[key]

    def directions(self, study: Study, target: str) -> list[str]:
        """List the directions that get rows of their own: the styles to transfer to, or `both`."""
        wanted, styles = study.directions, self.datasets[target].styles
        return [style for style in styles if wanted is True or style in (wanted or ())] or ["both"]

    def judges_domain(self, run: Run) -> bool:
        """Tell whether a run gets a domain judge. No judge could tell two cuts of one corpus apart."""
        if not run.source or self.corpus(run.source) == self.corpus(run.target):
            return False
        return "domain" in self.needs(run.target)

    def releases(self, study: Study) -> dict[Run, Release]:
        own = {(run.method, run.source, run.target, run.fraction) for run in self.runs(study)}
        found = {}
        for target in self.targets_of(study):
            for release in self.datasets[target].published:
                run = run_of_release(release, target)
                matches = (release.method, run.source, target, run.fraction) in own
                named = isinstance(study.published, list) and release.method in study.published
                if (
                    release.own
                    or study.published == "all"
                    or (study.published == "matching" and matches)
                    or (named and run.fraction in (1, *self.axis(study, "fractions")))
                ):
                    found[run] = release
        return found

    def rows(self, study: Study) -> list[Run]:
        """List every row of a study's table: the copy of the input, its runs and its released outputs."""
        copies = [Run(method=COPY, target=target) for target in self.targets_of(study)]
        return [*copies, *self.runs(study), *self.releases(study)]

    def figures(self, study: Study) -> list[FigureKind]:
        return study.figures() if self.rows(study) else []

    def needs(self, target: str) -> set[str]:
        """Collect the `needs` of all the metrics that this target's studies show."""
        if target not in self._needs:
            studies = [study for study in self.studies.values() if target in self.targets_of(study)]
            shown = [name for study in studies for name in study.shown()]
            self._needs[target] = {need for name in shown for need in metric(name).needs}
        return self._needs[target]

    def extra_judges(self, target: str) -> list[str]:
        """List the optional judges that a study of this target needs. They score all of the target's rows."""
        return [kind for kind in OPTIONAL_KINDS if kind in self.needs(target)]

    def rated_by_people(self, target: str) -> str | None:
        """Name the data set whose style judge also scores this target's rows, if a study needs that."""
        return self.datasets[target].rated_by_people if "people" in self.needs(target) else None

    def changes(self) -> dict[str, Override]:
        """List all changes to `training` in the order of applying, by their place in the configuration."""
        if not self._changes:
            overrides = {f"overrides.{number}.set": each for number, each in enumerate(self.overrides)}
            self._changes |= overrides
            for name, values in self.variant_settings.items():
                self._changes[f"variant_settings.{name}"] = Override(when=Match(variant=name), set=values)
                for where, each in overrides.items():
                    if among(name, each.when.variant):
                        when = each.when.model_copy(update={"variant": name})
                        self._changes[f"{where} for {name}"] = Override(when=when, set=each.set)
            for title, study in self.studies.items():
                for name, values in study.all_swept().items():
                    change = Override(when=Match(variant=name), set=values)
                    self._changes[f"studies.{title}.sweep: {name}"] = change
        return self._changes

    def settings(self, run: Run) -> MethodSettings:
        """Work out a run's settings from `training` and the changes that match the run."""
        if run not in self._settings:
            self._settings[run] = self._parse_settings(run)
        return self._settings[run]

    def _parse_settings(self, run: Run) -> MethodSettings:
        values = self.training
        for override in self.changes().values():
            if override.when(run):
                values = merge(values, override.set)
        kind = registration(run.method).settings
        settings = kind.parse(kind.own(values), f"`training` or `overrides` for {run.name}")
        return settings.for_data(bool(run.source), self.takes_pairs(run.method, run.target))

    def job(self, run: Run, context: Mapping[str, Any] | None = None) -> TrainingJob:
        data = {name: self.data_settings(name) for name in (run.target, run.source) if name}
        settings = self.settings(run).model_dump(mode="json", context=context)
        corpora = {name: self.corpus_hash(name) for name in data}
        return TrainingJob(run=run, settings=settings, data=data, corpora=corpora)

    def corpus_hash(self, name: str) -> str:
        """Hash the files of a data set's splits and how they are read. References are left out."""
        if name not in self._hashes:
            recipe = self.recipe(name)
            values = recipe.model_dump_json(context=BY_CONTENT, exclude_defaults=True, exclude={"references"})
            files = (
                part.file.partition("/")
                for part in recipe.parts()
                if part.file and part not in recipe.references
            )
            checksums = [self.origins[origin].files[path] for origin, _, path in files]
            self._hashes[name] = hashlib.sha256(f"{values}{checksums}".encode()).hexdigest()[:16]
        return self._hashes[name]

    def data_settings(self, name: str) -> DataSettings:
        settings = self.data.get(name, DataSettings())
        return settings.model_copy(update={"pool": settings.pool or next(iter(self.datasets[name].pools))})

    def pool(self, name: str) -> Pool:
        return self.datasets[name].pools[str(self.data_settings(name).pool)]

    def takes_pairs(self, method: str, target: str) -> bool:
        return registration(method).takes_pairs and self.pool(target).has_pairs()

    def chooses_by_judge(self, run: Run) -> bool:
        """Tell whether the style judge checks a run on dev. With one-way pairs, their rewrites do."""
        return not (self.takes_pairs(run.method, run.target) and self.pool(run.target).one_way)

    def recipe(self, name: str) -> Recipe:
        entry, settings = self.datasets[name], self.data_settings(name)
        pool, folder = self.pool(name), self.folder(name)
        recipe = Recipe(
            name=name,
            train=pool.parts,
            labeller=pool.labeller,
            **{key: getattr(entry, key) for key in Recipe.model_fields.keys() & DatasetEntry.model_fields},
            **pool.model_dump(include={"distinct", "parallel", "one_way", "cased"}),
            **settings.model_dump(include={"max_words", "seed"}),
        )
        return recipe.under(folder) if folder else recipe

    def downloads(self) -> dict[str, Download]:
        """List the downloads, by the path at which each is saved."""
        address = {"repository", "commit", "package"}
        return {
            f"{DOWNLOADS}/{name}/{path}": Download(
                path=path, checksum=checksum, **origin.model_dump(include=address)
            )
            for name, origin in self.origins.items()
            for path, checksum in origin.files.items()
        }
