"""Scoring one set of outputs with every metric that applies, and the signature of those scores."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from itertools import chain
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from restyle.metrics import metric, metric_names
from restyle.metrics.declaration import Array, Scored
from restyle.version import __version__

# Every score file of format 1 begins with these columns. Outside scripts rely on their names and order.
FIRST = (
    *("method", "variant", "source", "target", "fraction", "seed", "direction"),
    *("train_sentences", "train_seconds", "commit"),
    *("s_acc", "d_acc", "hbleu", "self_bleu", "g_score", "g_geometric"),
    *("content", "strength", "overall", "perplexity", "unchanged", "doubled"),
    *("run", "provenance", "reached_threshold", "signature", "format_version"),
)
# These follow, and an older file may lack them.
_LATER = (
    *("content_shuffled", "perplexity_pooled", "evaluator_semantic", "evaluator_style"),
    *("length_changed", "top_insertion", "target_sentences_read", "threshold"),
    *("chrf", "bleu_all_references", "similarity", "p_style", "p_content", "p_grammar", "success"),
    "s_acc_people",
)

# The kinds of judge.
KINDS = ("style", "domain", "content", "strength", "fluency")
# These are trained for a target only if one of its studies shows a metric that needs them.
OPTIONAL_KINDS = KINDS[2:]

Scores = dict[str, float | str | None]


def score_columns() -> list[str]:
    """List the columns of `scores.csv`. A plug-in's metric comes after ours."""
    return list(dict.fromkeys([*FIRST, *_LATER, *sorted(metric_names())]))


def metrics_in_order() -> list[str]:
    installed = set(metric_names())
    return [name for name in score_columns() if name in installed]


def columns_of(name: str, among: Iterable[str]) -> list[str]:
    """List the columns of `sentences.csv` that a metric is computed from, or none if `among` lacks any."""
    declared, among = metric(name), list(among)
    if declared.made_of:
        parts = [columns_of(part, among) for part in declared.made_of]
        return [column for part in parts for column in part] if all(parts) else []
    if declared.from_means:
        return [column for column in among if column.startswith(f"{name}_")]
    return [name] if name in among else []


def from_means(name: str, means: Mapping[str, Array]) -> Array:
    """Compute a metric for several samples at once, from each column's mean in each sample."""
    declared = metric(name)
    if not declared.from_means:
        return means[name]
    if declared.made_of:
        return declared.from_means({part: from_means(part, means) for part in declared.made_of})
    own = {column.removeprefix(f"{name}_"): means[column] for column in columns_of(name, means)}
    return declared.from_means(own)


def load_judges(folders: Mapping[str, Path | None]) -> dict[str, Any]:
    """Load the judges that have a folder, by their kind."""
    return {kind: _load(kind, folder) for kind, folder in folders.items() if folder}


def _load(kind: str, folder: Path) -> Any:
    """Load one judge. Its code is imported only now, so that BLEU alone needs no torch."""
    if kind == "content":
        from restyle.data.vectors import Vectors

        return Vectors.load(folder)
    if kind == "fluency":
        from restyle.metrics.language_judges import FluencyJudge

        return FluencyJudge.load(folder)
    from restyle.metrics.classifier_judge import Judge

    return Judge.load(folder)


@dataclass(frozen=True)
class Scorer:
    judges: Mapping[str, Any] = field(default_factory=dict)
    """The judges by their kind, or by the name of a borrowed shared job. Each has a `fingerprint`."""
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
        """Compute every metric and the signature. A metric that does not apply is None."""
        scores: Scores = dict.fromkeys(metrics_in_order())
        for name in _applicable(scored):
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
                for name in _applicable(scored)
                for key, value in metric(name).signature(scored).items()
            },
            **{library: version(library) for library in libraries},
            "restyle": __version__,
        }
        return "|".join(f"{key}:{value}" for key, value in parts.items())


def by_sentence(scored: Scored) -> dict[str, Sequence[float]]:
    """Compute the columns from whose means a metric can be computed again on any sample of the sentences."""
    return {
        column: values for name in _applicable(scored) for column, values in _columns(name, scored).items()
    }


def of_each_sentence(scored: Scored) -> dict[str, Sequence[float]]:
    """Score each sentence by every metric that applies to a single sentence."""
    found: dict[str, Sequence[float]] = {}
    for name in _applicable(scored):
        if alone := metric(name).alone:
            found[name] = alone(scored)
        elif columns := _columns(name, scored):
            found[name] = from_means(name, {key: np.array(each) for key, each in columns.items()}).tolist()
    return found


def _applicable(scored: Scored) -> list[str]:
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
