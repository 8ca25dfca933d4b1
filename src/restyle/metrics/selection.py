"""Choosing a checkpoint on dev, by the rule in the DAST authors' code, or with pairs by their rewrites."""

from collections.abc import Callable, Sequence

from restyle.data.corpus import Corpus, Dataset, Sentence, opposite, stratified_order, texts
from restyle.metrics.bleu import bleu
from restyle.metrics.classifier_judge import Judge, accuracy
from restyle.metrics.settings import SelectionSettings
from restyle.training.phase import Validation, ValidationResult

Transfer = Callable[[Sequence[str], Sequence[str]], list[str]]


def rank(s_acc: float, self_bleu: float, threshold: float) -> tuple[float, ...]:
    """Rank a checkpoint: by self-BLEU if it reaches the threshold, and below all of those by S-acc if not."""
    return (1, self_bleu, s_acc) if s_acc >= threshold else (0, s_acc, self_bleu)


def selection(
    transfer: Transfer, dev: Corpus, judge: Judge, settings: SelectionSettings, rewrites: Sequence[str] = ()
) -> Validation:
    """Build the validation that ranks checkpoints on `dev`. A corpus of pairs also gives dev's `rewrites`."""
    sources, to = texts(dev), [opposite(sentence.style, judge.labels) for sentence in dev]

    def measure() -> ValidationResult:
        outputs = transfer(sources, to)
        s_acc = accuracy(judge, [Sentence(*pair) for pair in zip(to, outputs, strict=True)])
        values = {"dev_s_acc": s_acc, **_overlaps(outputs, sources, rewrites)}
        return ValidationResult(rank(s_acc, values["dev_self_bleu"], settings.threshold), values)

    return Validation(measure, settings.check_every, settings.patience)


def dev_validation(
    transfer: Transfer, target: Dataset, judge: Judge | None, settings: SelectionSettings
) -> Validation:
    """Build that validation on a data set's dev split, in each direction that the data set has.

    Without a judge, it ranks by BLEU against dev's rewrites.
    """
    dev, rewrites = stratified_order(target.split("dev"), 0)[: settings.sentences], target.dev_rewrites()
    if rewrites:
        dev = [sentence for sentence in dev if sentence.style == target.styles[0]]
    sources = texts(dev)
    references = [rewrites[text] for text in sources] if rewrites else []
    if judge:
        return selection(transfer, dev, judge, settings, references)

    def measure() -> ValidationResult:
        values = _overlaps(transfer(sources, [target.styles[1]] * len(sources)), sources, references)
        return ValidationResult((values["dev_hbleu"],), values)

    return Validation(measure, settings.check_every, settings.patience)


def _overlaps(outputs: Sequence[str], sources: Sequence[str], rewrites: Sequence[str]) -> dict[str, float]:
    values = {"dev_self_bleu": bleu(outputs, [sources])}
    return values | {"dev_hbleu": bleu(outputs, [rewrites])} if rewrites else values
