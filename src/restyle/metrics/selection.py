"""Choosing a checkpoint on dev, by the rule in the DAST authors' code."""

from collections.abc import Callable, Sequence

from restyle.data.corpus import Corpus, Sentence, opposite, texts
from restyle.metrics.bleu import bleu
from restyle.metrics.judges.classifier import Judge
from restyle.metrics.settings import SelectionSettings
from restyle.training.phase import Check, Verdict


def rank(s_acc: float, self_bleu: float, threshold: float) -> tuple[float, ...]:
    """The best self-BLEU among checkpoints that reach the threshold; if none does, the best S-acc."""
    return (1, self_bleu, s_acc) if s_acc >= threshold else (0, s_acc, self_bleu)


def selection(
    transfer: Callable[[Sequence[str], Sequence[str]], list[str]],
    dev: Corpus,
    judge: Judge,
    settings: SelectionSettings,
) -> Check:
    sources, to = texts(dev), [opposite(sentence.style, judge.labels) for sentence in dev]

    def measure() -> Verdict:
        outputs = transfer(sources, to)
        s_acc = judge.accuracy([Sentence(*pair) for pair in zip(to, outputs, strict=True)])
        self_bleu = bleu(outputs, [sources])
        return Verdict(
            rank(s_acc, self_bleu, settings.threshold), {"dev_s_acc": s_acc, "dev_self_bleu": self_bleu}
        )

    return Check(measure, settings.check_every, settings.patience)
