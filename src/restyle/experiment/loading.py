"""Loading a configuration over its defaults, and checking it, so that a mistake stops the workflow early."""

from collections.abc import Mapping
from itertools import product
from pathlib import Path
from typing import Any

import yaml

from restyle.data.registry import DOWNLOADS, DatasetEntry
from restyle.experiment.experiment import Experiment
from restyle.experiment.run import Run
from restyle.experiment.study import Match, Study, among
from restyle.methods import method_names, registration, require_foundations
from restyle.settings import bad_configuration, merge

# A configuration that has all these keys is laid over nothing.
WHOLE = {"name", "studies", "methods", "targets", "fractions"}
# A whole entry replaces the registry's, so that a name that the registry gains later changes no one's corpus.
WHOLE_ENTRY = {name for name, field in DatasetEntry.model_fields.items() if field.is_required()}


def parse_experiment(config: Mapping[str, Any], folder: Path) -> Experiment:
    """Lay a configuration over its defaults and the registry. `folder` has the shipped configurations."""
    config = _with_defaults(config, folder)
    entries = yaml.safe_load((folder / "datasets.yaml").read_bytes())
    if isinstance(own := config.get("datasets"), Mapping):
        for name, entry in own.items():
            if isinstance(entry, Mapping) and entry.keys() >= WHOLE_ENTRY:
                entries["datasets"].pop(name, None)
    experiment = Experiment.parse(merge(entries, config), "configuration")
    if isinstance(graph := experiment.training.get("cuda_graph"), bool):
        return experiment.model_copy(update={"judges": experiment.judges.with_cuda_graph(graph)})
    return experiment


def _with_defaults(config: Mapping[str, Any], folder: Path) -> Mapping[str, Any]:
    """Lay a configuration over `own.yaml` in `folder` if it has `corpora`, and otherwise over the starter."""
    if config.keys() >= WHOLE:
        return config
    name = "own.yaml" if "corpora" in config else "config.yaml"
    defaults = _for_installed_methods(yaml.safe_load((folder / name).read_bytes()))
    if config.get("sources") == []:
        defaults["methods"] = [each for each in defaults["methods"] if not registration(each).uses_source]
    if "corpora" not in config:
        return merge(defaults, config)
    given = dict(config)
    overrides, corpora = given.get("overrides", []), given["corpora"]
    # Keys of the wrong type are left for the check of the whole configuration.
    if isinstance(overrides, list):
        # The user's settings come last, so that no override of ours undoes them.
        theirs = [{"when": {}, "set": given["training"]}] if "training" in given else []
        given["overrides"] = [*defaults["overrides"], *theirs, *overrides]
    if isinstance(corpora, Mapping):
        defaults["targets"] = [each for each in corpora if not among(each, given.get("sources"))]
    return merge(defaults, given)


def _for_installed_methods(defaults: dict[str, Any]) -> dict[str, Any]:
    """Drop from our defaults what they say of a method that is not installed."""
    keys = {key for name in method_names() for key in registration(name).settings.model_fields}

    def known(settings: Mapping[str, Any]) -> dict[str, Any]:
        return {key: value for key, value in settings.items() if key in keys}

    overrides = []
    for override in defaults["overrides"]:
        when = dict(override["when"])
        if "method" in when:
            when["method"] = [name for name in Match(**when).wanted()["method"] if name in method_names()]
        if when.get("method") != []:
            overrides.append({"when": when, "set": known(override["set"])})
    return defaults | {
        "methods": [name for name in defaults["methods"] if name in method_names()],
        "training": known(defaults["training"]),
        "overrides": overrides,
        "variant_settings": {
            name: known(each) for name, each in defaults.get("variant_settings", {}).items()
        },
    }


def layer_warnings(given: Mapping[str, Any]) -> list[str]:
    if given.keys() >= WHOLE and not given.keys() & {"training", "overrides"}:
        return [
            f"This configuration has {', '.join(f'`{key}`' for key in sorted(WHOLE))}, so it is a whole "
            "experiment and takes no settings from the starter or from own.yaml. It has no `training`, so "
            "each run has its paper's sizes, and takes many hours on a CPU. For the quick settings, leave "
            "out one of those keys."
        ]
    if given.get("sources") == [] and "methods" not in given:
        return ["There is no source, so the default methods that need one are left out."]
    return []


def checked(experiment: Experiment) -> Experiment:
    """Check an experiment, down to each run's settings, and return it."""
    check_names(experiment)
    check_training(experiment)
    check_something_runs(experiment)
    check_baselines(experiment)
    return experiment


def check_among(where: str, names: Any, known: Any) -> None:
    for name in names or ():
        if name not in known:
            raise bad_configuration(f"{where}: '{name}' is not one of {', '.join(map(repr, known))}")


def check_names(experiment: Experiment) -> None:
    datasets, overrides = experiment.datasets, experiment.changes().values()
    defined = [str(name) for override in overrides for name in override.when.wanted().get("variant", [])]
    known: dict[str, Any] = {
        "method": method_names(),
        "variant": dict.fromkeys(["", *defined]),
        "source": datasets,
        "target": datasets,
    }
    matches = [*experiment.exclude, *(override.when for override in overrides)]
    for survey in experiment.surveys.values():
        matches += [survey.system, *(rival for rival in survey.against if rival != "human")]
    owners: dict[str, Experiment | Study] = {
        f"studies.{name}.": study for name, study in experiment.studies.items()
    }
    for prefix, owner in {"": experiment, **owners}.items():
        matches += owner.exclude
        for axes, (axis, names) in product([owner, *getattr(owner, "groups", ())], known.items()):
            check_among(f"{prefix}{axis}s", getattr(axes, f"{axis}s"), names)
        check_among(f"{prefix}stand_ins", [*owner.stand_ins, *owner.stand_ins.values()], datasets)
    for name, study in experiment.studies.items():
        if isinstance(study.published, list):
            released = [release.method for entry in datasets.values() for release in entry.published]
            check_among(f"studies.{name}.published", study.published, dict.fromkeys(released))
        if isinstance(study.directions, list):
            targets = experiment.axis(study, "targets")
            styles = [style for target in targets for style in datasets[target].styles]
            check_among(f"studies.{name}.directions", study.directions, dict.fromkeys(styles))
    for match, (axis, names) in product(matches, known.items()):
        wanted = filter(None, match.wanted().get(axis, ()))
        check_among(f"{axis} in exclude, overrides or surveys", wanted, names)
    rated = [name for name, entry in datasets.items() if entry.ratings]
    check_among("agreement", experiment.agreement, rated)
    check_among("data", experiment.data, datasets)
    for name, settings in experiment.data.items():
        check_among(f"data.{name}.pool", filter(None, [settings.pool]), datasets[name].pools)
    on_request = [experiment.corpus(name) for name, entry in datasets.items() if entry.on_request]
    check_among("folders", experiment.folders, dict.fromkeys(on_request))
    used = {name for run in experiment.runs() for name in (run.source, run.target)}
    files = {path.removeprefix(f"{DOWNLOADS}/") for path in experiment.downloads()}
    for name, entry in datasets.items():
        if entry.rated_by_people:
            alike = [other for other, each in datasets.items() if each.styles == entry.styles]
            check_among(f"datasets.{name}.rated_by_people", [entry.rated_by_people], alike)
        for part in entry.parts():
            if part.file is not None and part.file not in files:
                raise bad_configuration(f"datasets.{name}: no origin has {part.file}")
            folder = experiment.folder(name) if name in used else None
            if folder and part.path and not (folder / part.path).exists():
                raise bad_configuration(
                    f"folders.{experiment.corpus(name)}: {folder} does not hold {part.path}"
                )


def check_training(experiment: Experiment) -> None:
    """Check the training settings. Each key must belong to a method that it could reach."""
    _check_keys("training", experiment.training, method_names())
    runs = experiment.runs()
    for where, override in experiment.changes().items():
        matched = [run.method for run in runs if override.when(run)]
        named = [str(method) for method in override.when.wanted().get("method", method_names())]
        methods = list(dict.fromkeys(matched or named))
        # One that picks no runs in particular is like `training`.
        _check_keys(where, override.set, methods if override.when.wanted() else method_names())
        # One that no run uses today must still have values that would do.
        for method in () if matched else methods:
            kind = registration(method).settings
            kind.parse(kind.own(override.set), where)
    for run in runs:
        require_foundations(run.method)
        settings = experiment.settings(run)
        paired = settings.learns_from_pairs()
        if paired and not experiment.pool(run.source).has_pairs():
            raise bad_configuration(f"pair_weight: the source of {run.name} is not parallel")
        if run.source and {run.source, run.target} & experiment.corpora.keys():
            theirs, ours = (experiment.datasets[name].styles for name in (run.source, run.target))
            if set(theirs) != set(ours) and (paired or registration(run.method).source_styles):
                raise bad_configuration(
                    f"{run.method} needs the same styles in both domains, but {run.source} has "
                    f"{' and '.join(theirs)}, and {run.target} has {' and '.join(ours)}. "
                    f"Use {' or '.join(_any_source())}, or if they mean the same, name yours so: "
                    f"`styles: {{{theirs[0]}: LABEL, {theirs[1]}: LABEL}}`, or --style {theirs[0]}=LABEL"
                )


def _check_keys(where: str, values: dict[str, Any], methods: list[str]) -> None:
    for key in values:
        if not any(key in registration(method).settings.model_fields for method in methods):
            scope = "" if len(methods) >= len(method_names()) else f" for {', '.join(methods)}"
            raise bad_configuration(f"{where}.{key}: unknown key{scope}")


def _any_source() -> list[str]:
    """List the methods that learn from a source whatever its styles are."""
    methods = {name: registration(name) for name in method_names()}
    return [name for name, each in methods.items() if each.uses_source and not each.source_styles]


def idle_methods(experiment: Experiment, study: Study) -> list[str]:
    """Explain why some of a study's methods have no run, where a target is their only source."""
    found = []
    for group in study.groups or [study]:
        sources = experiment.axis(study, "sources", group)
        needy = [each for each in experiment.axis(study, "methods", group) if registration(each).uses_source]
        if needy and len(sources) == 1 and sources[0] in experiment.axis(study, "targets", group):
            found.append(
                f"{sources[0]} cannot be its own source, so {', '.join(needy)} cannot be trained on it. "
                "Name another under `sources`"
            )
    return found


def check_something_runs(experiment: Experiment) -> None:
    """Refuse an experiment without runs, unless it names no method, lacks a corpus or scores releases."""
    studies = experiment.studies.values()
    if experiment.runs() or not any(experiment.axis(study, "methods") for study in studies):
        return
    if any(experiment.releases(study) or experiment.lacking(study) for study in studies):
        return
    reasons = [reason for study in studies for reason in idle_methods(experiment, study)]
    cause = reasons[0] if reasons else "`exclude` or an empty list leaves out every one"
    raise bad_configuration(f"it plans no run: {cause}")


def check_baselines(experiment: Experiment) -> None:
    """Refuse a baseline that is none of its study's rows, unless `exclude` or a lacking corpus took it."""
    whole = experiment.model_copy(update={"exclude": []})
    for name, study in experiment.studies.items():
        if study.baseline and not study.baselines(whole.rows(study)) and not whole.lacking(study):
            raise bad_configuration(
                f"studies.{name}.baseline: it matches no row of the study, or leaves none to compare with it"
            )


def same_variants(experiment: Experiment, study: Study) -> list[str]:
    """Warn of variants that have the same settings. A sweep is exempt, as it may include the usual value."""
    first: dict[tuple[Run, str], str] = {}
    found, swept = [], study.all_swept()
    for run in experiment.runs(study):
        key = run.model_copy(update={"variant": ""}), experiment.settings(run).model_dump_json()
        if run.variant not in swept and (other := first.setdefault(key, run.variant)) != run.variant:
            found.append(
                f"For {run.method}, the variants '{other}' and '{run.variant}' have the same settings."
            )
    return found
