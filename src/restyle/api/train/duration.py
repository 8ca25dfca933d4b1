"""What `restyle train` is about to do, how long that takes, and how `--quick` shortens it."""

import math
from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any

from restyle.data.corpus import Splits
from restyle.experiment.experiment import Experiment
from restyle.experiment.run import Run
from restyle.methods import registration
from restyle.methods.settings import count_steps
from restyle.settings import merge

# These and the methods' estimates are for one core of an AMD EPYC with AVX2.
SECONDS_A_JUDGES_STEP, SECONDS_OF_STARTING, SECONDS_FOR_A_SOURCE = 0.07, 10, 30
QUICK_SECONDS, QUICK_DEV_SENTENCES = 55, 100
QUICK_JUDGES = {"style": {"steps": 200, "check_every": 100}}


def announcement(experiment: Experiment, run: Run, splits: Splits) -> str:
    train, method = splits.corpora["train"], registration(run.method)
    sizes = Counter(sentence.style for sentence in train)
    material = " and ".join(f"{sizes[style]:,} {style}" for style in experiment.datasets[run.target].styles)
    material += " sentences"
    if splits.pairs and method.takes_pairs:
        material = f"{len(splits.pairs):,} pairs"
    seconds = SECONDS_OF_STARTING + experiment.settings(run).rough_seconds(len(train))
    if run.source:
        material += f", with {experiment.datasets[run.source].label} as a source"
        seconds += SECONDS_FOR_A_SOURCE
        theirs, ours = (experiment.datasets[name].styles for name in (run.source, run.target))
        if set(map(str.casefold, theirs)) != set(map(str.casefold, ours)):
            material += f" of language alone, since its styles are {' and '.join(theirs)}"
    minutes = math.ceil((seconds + SECONDS_A_JUDGES_STEP * experiment.judges.style.steps) / 60)
    return (
        f"Training a judge of style, and then the method {run.method}, on {material}. On one core that takes "
        f"roughly {minutes} minute{'s' if minutes > 1 else ''}, downloads aside. If it is stopped, the same "
        "command goes on from where it was."
    )


def planned_steps(experiment: Experiment, run: Run) -> int:
    """Roughly, since a phase may end early or be gone through twice."""
    return experiment.judges.style.steps + count_steps(experiment.settings(run).model_dump())


def changed_steps(settings: Mapping[str, Any], change: Callable[[int], int]) -> dict[str, Any]:
    """Only the numbers of steps, however deep they stand, each after the change."""
    found: dict[str, Any] = {}
    for key, value in settings.items():
        if isinstance(value, Mapping) and (inner := changed_steps(value, change)):
            found[key] = inner
        elif key.endswith("steps") and isinstance(value, int):
            found[key] = change(value)
    return found


def quickened(config: Mapping[str, Any], experiment: Experiment, run: Run, sentences: int) -> dict[str, Any]:
    """The configuration with all its run's steps cut by one factor, and with brief judges and checks."""
    settings = experiment.settings(run)
    factor = min(QUICK_SECONDS / max(settings.rough_seconds(sentences), 1), 1)
    changes = changed_steps(settings.model_dump(), lambda steps: math.ceil(factor * steps))
    # A style weight that steers itself needs as many checks as ever.
    check_every = math.ceil(factor * settings.selection.check_every)
    changes |= {"selection": {"sentences": QUICK_DEV_SENTENCES, "check_every": check_every}}
    overrides = [*config.get("overrides", []), {"when": {"method": run.method}, "set": changes}]
    return merge({"judges": QUICK_JUDGES}, config) | {"overrides": overrides}
