"""Corpus BLEU-4 as the DAST paper computed it: cased, on the tokens as they are, without smoothing."""

from collections.abc import Sequence

from sacrebleu import BLEU


def bleu(outputs: Sequence[str], references: Sequence[Sequence[str]]) -> float:
    """From 0 to 100. `references` holds sets of references, each aligned with `outputs`."""
    metric = BLEU(tokenize="none", smooth_method="none", force=True)
    # Rounding in sacrebleu's logarithms can put a perfect score just above 100.
    return min(metric.corpus_score(outputs, references).score, 100.0)
