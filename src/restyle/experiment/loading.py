"""From a configuration to a checked experiment: what it is laid over, and the data sets that it adds."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from restyle.data.registry import DatasetEntry
from restyle.data.settings import DataSettings
from restyle.experiment.checks import check_among, check_names, check_something_runs, check_training
from restyle.experiment.experiment import Experiment
from restyle.experiment.study import Match, among
from restyle.methods import method_names, registration
from restyle.settings import merge

# A configuration that has all these keys is laid over nothing.
WHOLE = {"name", "studies", "methods", "targets", "fractions"}
# A whole entry replaces the registry's, so that a name that the registry gains later changes no one's corpus.
WHOLE_ENTRY = {name for name, field in DatasetEntry.model_fields.items() if field.is_required()}
# Pairs are for pretrained models, which do not garble a long sentence.
MAX_WORDS_OF_PAIRS = 100


def load_experiment(config: Mapping[str, Any], folder: Path) -> Experiment:
    """Check everything, down to each run's settings. `folder` has the shipped configurations."""
    config = _completed(config, folder)
    entries = yaml.safe_load((folder / "datasets.yaml").read_bytes())
    if isinstance(own := config.get("datasets"), Mapping):
        for name, entry in own.items():
            if isinstance(entry, Mapping) and entry.keys() >= WHOLE_ENTRY:
                entries["datasets"].pop(name, None)
    experiment = _with_own_files(Experiment.parse(merge(entries, config), "configuration"))
    check_names(experiment)
    check_training(experiment)
    check_something_runs(experiment)
    return experiment


def _with_own_files(experiment: Experiment) -> Experiment:
    """`corpora` and `outputs` as entries of `datasets`. A corpus replaces the registry's of its name."""
    datasets = experiment.datasets | {name: corpus.entry(name) for name, corpus in experiment.corpora.items()}
    for name, outputs in experiment.outputs.items():
        check_among(f"outputs.{name}.target", [outputs.target], datasets)
        entry = datasets[outputs.target]
        published = (*entry.published, outputs.release(name, entry))
        datasets[outputs.target] = entry.model_copy(update={"published": published})
    data = dict(experiment.data)
    for name, corpus in experiment.corpora.items():
        given = data.get(name, DataSettings()).model_dump(exclude_unset=True, exclude={"pool"})
        usual = {"max_words": MAX_WORDS_OF_PAIRS} if corpus.pairs else {}
        own = corpus.model_dump(include={"max_words"}, exclude_none=True)
        data[name] = DataSettings.model_validate(usual | given | own)
    return experiment.model_copy(update={"datasets": datasets, "data": data})


def _completed(config: Mapping[str, Any], folder: Path) -> Mapping[str, Any]:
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
    """Our defaults without what they say of a method that has been removed."""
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
