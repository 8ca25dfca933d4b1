"""All metrics of one set of outputs. Judges are named by their methods, so scoring alone needs no torch."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from statistics import fmean
from typing import Protocol

from restyle import __version__
from restyle.evaluation.bleu import bleu, bleu_counts
from restyle.evaluation.content import content_scores, cosines, overall
from restyle.evaluation.degeneracy import doubled, length_changed, top_insertion, unchanged
from restyle.evaluation.g_score import g_scores, geometric_g_score, printed_g_score
from restyle.evaluation.perplexity import perplexities, sentence_perplexity
from restyle.results import BLEU_COUNTS, FURTHER_METRICS, METRICS
from restyle.vectors.table import Vectors

# What each judge says of each sentence.
Judged = dict[str, list[float]]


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
    tokens: str = "none"
    """How the text was tokenised for scoring."""
    prepared: Mapping[str, str] = field(default_factory=dict)
    """What else was done to the outputs, the sources or the references, as they were in their files."""

    def judge(self, outputs: Sequence[str], sources: Sequence[str], to: Sequence[str]) -> Judged:
        judged = {
            name: judge.probabilities(outputs, labels)
            for name, judge, labels in (
                ("style", self.style_judge, to),
                ("domain", self.domain_judge, ["target"] * len(outputs)),
                ("strength", self.strength_judge, to),
            )
            if judge
        }
        if self.fluency_judge:
            judged["fluency"] = self.fluency_judge.log_probabilities(outputs, to)
        if self.evaluator:
            for name, reward in (("semantic", self.evaluator.semantic), ("style", self.evaluator.style)):
                each: dict[int, float] = {}
                for style in dict.fromkeys(to):
                    lines = [line for line, wanted in enumerate(to) if wanted == style]
                    found = reward([sources[i] for i in lines], [outputs[i] for i in lines], style)
                    each |= dict(zip(lines, found, strict=True))
                judged[f"evaluator_{name}"] = [each[line] for line in range(len(to))]
        return judged

    def __call__(
        self,
        outputs: Sequence[str],
        sources: Sequence[str],
        references: Sequence[Sequence[str]] = (),
        to: Sequence[str] = (),
        judged: Judged | None = None,
    ) -> dict[str, float | str | None]:
        """Every metric by name, None where it does not apply, and the signature."""
        if self.lowercase:
            outputs, sources, *references = (
                [line.lower() for line in lines] for lines in (outputs, sources, *references)
            )
        judged = judged or self.judge(outputs, sources, to)
        scores = {name: fmean(values) for name, values in _means(judged).items()}
        scores |= {
            "self_bleu": bleu(outputs, [sources]),
            "unchanged": unchanged(outputs, sources),
            "doubled": doubled(outputs),
            "length_changed": length_changed(outputs, sources),
            "top_insertion": top_insertion(outputs, sources),
        }
        if references:
            scores["hbleu"] = bleu(outputs, references)
        if self.style_judge:
            scores["g_score"] = printed_g_score(outputs, references or [sources], judged["style"])
            scores["g_geometric"] = geometric_g_score(
                scores["s_acc"], scores.get("hbleu", scores["self_bleu"])
            )
        if self.content_judge:
            scores |= content_scores(outputs, sources, self.content_judge)
            if self.strength_judge:
                scores["overall"] = overall(scores["content"], scores["strength"])
        if self.fluency_judge:
            scores |= perplexities(outputs, judged["fluency"])
        named = {name: scores.get(name) for name in (*METRICS, *FURTHER_METRICS)}
        return named | {"signature": self._signature(len(references))}

    def by_sentence(
        self,
        outputs: Sequence[str],
        sources: Sequence[str],
        references: Sequence[Sequence[str]],
        judged: Judged,
    ) -> dict[str, Sequence[float]]:
        """The columns from whose means a metric can be computed again on any sample of the sentences."""
        columns: dict[str, Sequence[float]] = {**_means(judged)}
        if self.style_judge:
            columns["g_score"] = g_scores(outputs, references or [sources], judged["style"])
        if self.content_judge:
            columns["content"] = cosines(outputs, sources, self.content_judge)
        if self.fluency_judge:
            columns["perplexity"] = list(map(sentence_perplexity, outputs, judged["fluency"]))
        for metric, wanted in (("self_bleu", [sources]), ("hbleu", references)):
            if wanted:
                counts = (bleu_counts(output, each) for output, *each in zip(outputs, *wanted, strict=True))
                columns |= dict(
                    zip((f"{metric}_{name}" for name in BLEU_COUNTS), zip(*counts, strict=True), strict=True)
                )
        return columns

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
            "tok": self.tokens,
            **{f"prepared-{role}": steps for role, steps in sorted(self.prepared.items())},
            "smooth": "none",
            "style-judge": self.style_judge.fingerprint if self.style_judge else "none",
            "domain-judge": self.domain_judge.fingerprint if self.domain_judge else "none",
            **{name: judge.fingerprint for name, judge in further.items() if judge},
            "sacrebleu": version("sacrebleu"),
            "nltk": version("nltk"),
            "restyle": __version__,
        }
        return "|".join(f"{key}:{value}" for key, value in parts.items())


def _means(judged: Judged) -> Judged:
    """Each sentence's value, for the metrics that are a mean of what one judge says."""
    shares = {"style": ("s_acc", 100), "domain": ("d_acc", 100), "strength": ("strength", 1)}
    found = {name: values for name, values in judged.items() if name.startswith("evaluator_")}
    for judge, (metric, scale) in shares.items():
        if judge in judged:
            found[metric] = [scale * (probability > 0.5) for probability in judged[judge]]
    return found
