"""All metrics of one set of outputs. Judges are named by their methods, so scoring alone needs no torch."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from statistics import fmean
from typing import Protocol

from restyle import __version__
from restyle.evaluation.bleu import bleu
from restyle.evaluation.content import content_scores, overall
from restyle.evaluation.degeneracy import doubled, unchanged
from restyle.evaluation.g_score import geometric_g_score, printed_g_score
from restyle.evaluation.perplexity import perplexities
from restyle.results import FURTHER_METRICS, METRICS
from restyle.vectors.table import Vectors


class Fingerprinted(Protocol):
    @property
    def fingerprint(self) -> str: ...


class Labelled(Fingerprinted, Protocol):
    @property
    def labels(self) -> tuple[str, ...]: ...


class Classifier(Labelled, Protocol):
    def probabilities(self, sentences: Sequence[str], labels: Sequence[str]) -> list[float]: ...


class LanguageModels(Labelled, Protocol):
    def log_probabilities(self, sentences: Sequence[str], labels: Sequence[str]) -> list[float]: ...


class RlsEvaluator(Fingerprinted, Protocol):
    def style(self, sources: Sequence[str], outputs: Sequence[str], to: str) -> list[float]: ...

    def semantic(self, sources: Sequence[str], outputs: Sequence[str], to: str) -> list[float]: ...


@dataclass(frozen=True)
class Scorer:
    style_judge: Classifier | None = None
    domain_judge: Classifier | None = None
    lowercase: bool = False
    content_judge: Vectors | None = None
    strength_judge: Classifier | None = None
    fluency_judge: LanguageModels | None = None
    evaluator: RlsEvaluator | None = None

    def __call__(
        self,
        outputs: Sequence[str],
        sources: Sequence[str],
        references: Sequence[Sequence[str]] = (),
        to: Sequence[str] = (),
    ) -> dict[str, float | str | None]:
        """Every metric by name, None where it does not apply, and the signature."""
        if self.lowercase:
            outputs, sources, *references = (
                [line.lower() for line in lines] for lines in (outputs, sources, *references)
            )
        scores = {
            "self_bleu": bleu(outputs, [sources]),
            "unchanged": unchanged(outputs, sources),
            "doubled": doubled(outputs),
        }
        if references:
            scores["hbleu"] = bleu(outputs, references)
        if self.style_judge:
            probabilities = self.style_judge.probabilities(outputs, to)
            scores["s_acc"] = 100 * _share(probabilities)
            scores["g_score"] = printed_g_score(outputs, references or [sources], probabilities)
            scores["g_geometric"] = geometric_g_score(
                scores["s_acc"], scores.get("hbleu", scores["self_bleu"])
            )
        if self.domain_judge:
            scores["d_acc"] = 100 * _share(
                self.domain_judge.probabilities(outputs, ["target"] * len(outputs))
            )
        scores |= self._of_the_rls_paper(outputs, sources, to)
        named = {name: scores.get(name) for name in (*METRICS, *FURTHER_METRICS)}
        return named | {"signature": self._signature(len(references))}

    def _of_the_rls_paper(
        self, outputs: Sequence[str], sources: Sequence[str], to: Sequence[str]
    ) -> dict[str, float]:
        scores = content_scores(outputs, sources, self.content_judge) if self.content_judge else {}
        if self.strength_judge:
            scores["strength"] = _share(self.strength_judge.probabilities(outputs, to))
            if self.content_judge:
                scores["overall"] = overall(scores["content"], scores["strength"])
        if self.fluency_judge:
            scores |= perplexities(outputs, self.fluency_judge.log_probabilities(outputs, to))
        if self.evaluator:
            for name, reward in (("semantic", self.evaluator.semantic), ("style", self.evaluator.style)):
                each: list[float] = []
                for style in dict.fromkeys(to):
                    lines = [line for line, wanted in enumerate(to) if wanted == style]
                    each += reward([sources[i] for i in lines], [outputs[i] for i in lines], style)
                scores[f"evaluator_{name}"] = fmean(each)
        return scores

    def _signature(self, references: int) -> str:
        further: dict[str, Fingerprinted | None] = {
            "content-judge": self.content_judge,
            "strength-judge": self.strength_judge,
            "fluency-judge": self.fluency_judge,
            "evaluator": self.evaluator,
        }
        parts = {
            "refs": references,
            "case": "lower" if self.lowercase else "mixed",
            "tok": "none",
            "smooth": "none",
            "style-judge": self.style_judge.fingerprint if self.style_judge else "none",
            "domain-judge": self.domain_judge.fingerprint if self.domain_judge else "none",
            **{name: judge.fingerprint for name, judge in further.items() if judge},
            "sacrebleu": version("sacrebleu"),
            "nltk": version("nltk"),
            "restyle": __version__,
        }
        return "|".join(f"{key}:{value}" for key, value in parts.items())


def _share(probabilities: Sequence[float]) -> float:
    return fmean(probability > 0.5 for probability in probabilities)
