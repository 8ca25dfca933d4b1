"""How good a classifying judge is on held-out sentences, and whether that is of any use."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any, Protocol

from restyle.data.corpus import Corpus, texts
from restyle.errors import RestyleError
from restyle.metrics.judges.suitability import lopsided
from restyle.training.phase import Verdict
from restyle.training.timing import is_timing_only

log = logging.getLogger(__name__)

# Below this mean accuracy over both labels, a judge that loses to the larger class is refused.
USEFUL = 60


class Classifies(Protocol):
    @property
    def labels(self) -> tuple[str, ...]: ...

    def probabilities(self, sentences: Sequence[str], labels: Sequence[str]) -> list[float]: ...


def accuracy(judge: Classifies, corpus: Corpus) -> float:
    found = judge.probabilities(texts(corpus), [sentence.style for sentence in corpus])
    return 100 * sum(probability > 0.5 for probability in found) / len(found)


def verdict(judge: Classifies, dev: Corpus) -> Verdict:
    found = accuracy(judge, dev)
    return Verdict((found,), {"dev_accuracy": found})


def examine(name: str, judge: Classifies, task: Mapping[str, Corpus]) -> dict[str, Any]:
    """The accuracies for the judge's record. A judge whose scores would mean nothing is refused."""
    overall = {split: accuracy(judge, task[split]) for split in ("dev", "test")}
    by_label = {split: _by_label(judge, task[split]) for split in overall}
    larger_class = 100 * max(Counter(sentence.style for sentence in task["dev"]).values()) / len(task["dev"])
    # Training sees both labels equally often, so with a rare one a useful judge can lose to the larger class.
    if overall["dev"] <= larger_class and fmean(by_label["dev"].values()) < USEFUL and not is_timing_only():
        raise RestyleError(
            f"The {name} is right on {overall['dev']:.1f}% of dev, and always answering the larger class "
            f"gives {larger_class:.1f}%. Its scores would mean nothing. Check that "
            f"{' and '.join(judge.labels)} sentences differ and are labelled rightly, "
            "or give the judge more steps."
        )
    for split, labels in by_label.items():
        each = ", ".join(f"{value:.1f}% of {label}" for label, value in labels.items())
        log.info("The %s is right on %.1f%% of %s (%s).", name, overall[split], split, each)
        if warning := lopsided(labels):
            log.warning("Warning: on %s, the %s %s", split, name, warning)
    return {"accuracy": overall, "accuracy_by_label": by_label, "larger_class": larger_class}


def _by_label(judge: Classifies, corpus: Corpus) -> dict[str, float]:
    groups = {label: [each for each in corpus if each.style == label] for label in judge.labels}
    return {label: accuracy(judge, group) for label, group in groups.items() if group}
