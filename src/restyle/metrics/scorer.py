"""All metrics of one set of outputs, and their signature."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from itertools import chain
from statistics import fmean
from typing import Any

import numpy as np

from restyle.metrics import metric
from restyle.metrics.columns import metrics_in_order
from restyle.metrics.declaration import Scored
from restyle.metrics.judges.loading import KINDS
from restyle.metrics.means import from_means
from restyle.version import __version__

Scores = dict[str, float | str | None]


@dataclass(frozen=True)
class Scorer:
    judges: Mapping[str, Any] = field(default_factory=dict)
    """By their kind, or by the name of the shared job that was borrowed. Each has a `fingerprint`."""
    lowercase: bool = False
    tokens: str = "none"
    """How the text was tokenised for scoring."""
    prepared: Mapping[str, str] = field(default_factory=dict)
    """What else was done to the outputs, the sources or the references, as they were in their files."""

    def read(
        self,
        outputs: Sequence[str],
        sources: Sequence[str],
        references: Sequence[Sequence[str]] = (),
        to: Sequence[str] = (),
        all_references: Sequence[Sequence[str]] = (),
    ) -> Scored:
        def cased(lines: Sequence[str]) -> Sequence[str]:
            return [line.lower() for line in lines] if self.lowercase else lines

        first, every = ([cased(lines) for lines in sets] for sets in (references, all_references))
        return Scored(cased(outputs), cased(sources), first, to, self.judges, every)

    def scores(self, scored: Scored) -> Scores:
        """Every metric by name, None where it does not apply, and the signature."""
        scores: Scores = dict.fromkeys(metrics_in_order())
        for name in _applying(scored):
            scores[name] = _score(name, scored)
        return scores | {"signature": self.signature(scored)}

    def signature(self, scored: Scored) -> str:
        judges = {"style-judge": "none", "domain-judge": "none"}
        judges |= {f"{kind}-judge": self.judges[kind].fingerprint for kind in KINDS if kind in self.judges}
        judges |= {name: judge.fingerprint for name, judge in self.judges.items() if name not in KINDS}
        libraries = [library for name in metrics_in_order() for library in metric(name).libraries]
        parts = {
            "refs": len(scored.references) if all(map(str.strip, chain(*scored.references))) else "var",
            "case": "lower" if self.lowercase else "mixed",
            "tok": self.tokens,
            **{f"prepared-{role}": steps for role, steps in sorted(self.prepared.items())},
            "smooth": "none",
            **judges,
            **{
                key: value
                for name in _applying(scored)
                for key, value in metric(name).signature(scored).items()
            },
            **{library: version(library) for library in libraries},
            "restyle": __version__,
        }
        return "|".join(f"{key}:{value}" for key, value in parts.items())


def by_sentence(scored: Scored) -> dict[str, Sequence[float]]:
    """The columns from whose means a metric can be computed again on any sample of the sentences."""
    return {column: values for name in _applying(scored) for column, values in _columns(name, scored).items()}


def of_each_sentence(scored: Scored) -> dict[str, Sequence[float]]:
    """Each sentence's own score in every metric that applies to one sentence."""
    found: dict[str, Sequence[float]] = {}
    for name in _applying(scored):
        if alone := metric(name).alone:
            found[name] = alone(scored)
        elif columns := _columns(name, scored):
            found[name] = from_means(name, {key: np.array(each) for key, each in columns.items()}).tolist()
    return found


def _applying(scored: Scored) -> list[str]:
    have = {*scored.judges, *(name for name in ("references", "all_references") if getattr(scored, name))}
    return [
        name
        for name in metrics_in_order()
        if all(need.rpartition(".")[2] in have for need in metric(name).needs)
    ]


def _columns(name: str, scored: Scored) -> dict[str, Sequence[float]]:
    declared = metric(name)
    if not declared.of_sentences:
        return {column: each for part in declared.made_of for column, each in _columns(part, scored).items()}
    found = declared.of_sentences(scored)
    if isinstance(found, Mapping):
        return {f"{name}_{key}": values for key, values in found.items()}
    return {name: found}


def _score(name: str, scored: Scored) -> float | None:
    if of_corpus := metric(name).of_corpus:
        return of_corpus(scored)
    means = {column: np.array([fmean(values)]) for column, values in _columns(name, scored).items()}
    return float(from_means(name, means)[0])
