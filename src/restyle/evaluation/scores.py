"""All metrics of one set of outputs."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from statistics import fmean
from typing import Protocol

from restyle import __version__
from restyle.evaluation.bleu import bleu
from restyle.evaluation.degeneracy import doubled, unchanged
from restyle.evaluation.g_score import geometric_g_score, printed_g_score
from restyle.results import METRICS


class Classifier(Protocol):
    """A judge, named by its methods so that scoring without one needs no torch."""

    @property
    def fingerprint(self) -> str: ...

    def probabilities(self, sentences: Sequence[str], labels: Sequence[str]) -> list[float]: ...


@dataclass(frozen=True)
class Scorer:
    style_judge: Classifier | None = None
    domain_judge: Classifier | None = None
    lowercase: bool = False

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
            scores["s_acc"] = _accuracy(probabilities)
            scores["g_score"] = printed_g_score(outputs, references or [sources], probabilities)
            scores["g_geometric"] = geometric_g_score(
                scores["s_acc"], scores.get("hbleu", scores["self_bleu"])
            )
        if self.domain_judge:
            scores["d_acc"] = _accuracy(self.domain_judge.probabilities(outputs, ["target"] * len(outputs)))
        return {name: scores.get(name) for name in METRICS} | {"signature": self._signature(len(references))}

    def _signature(self, references: int) -> str:
        parts = {
            "refs": references,
            "case": "lower" if self.lowercase else "mixed",
            "tok": "none",
            "smooth": "none",
            "style-judge": self.style_judge.fingerprint if self.style_judge else "none",
            "domain-judge": self.domain_judge.fingerprint if self.domain_judge else "none",
            "sacrebleu": version("sacrebleu"),
            "nltk": version("nltk"),
            "restyle": __version__,
        }
        return "|".join(f"{key}:{value}" for key, value in parts.items())


def _accuracy(probabilities: Sequence[float]) -> float:
    return 100 * fmean(probability > 0.5 for probability in probabilities)
