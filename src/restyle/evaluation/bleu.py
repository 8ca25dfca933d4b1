"""Corpus BLEU-4 as the DAST paper computed it: cased, on the tokens as they are, without smoothing."""

from collections.abc import Sequence

from sacrebleu import BLEU

_METRIC = BLEU(tokenize="none", smooth_method="none", force=True)


def bleu(outputs: Sequence[str], references: Sequence[Sequence[str]]) -> float:
    """From 0 to 100. `references` holds sets of references, each aligned with `outputs`."""
    # Rounding in sacrebleu's logarithms can put a perfect score just above 100.
    return min(_METRIC.corpus_score(outputs, references).score, 100.0)


def bleu_counts(output: str, references: Sequence[str]) -> list[int]:
    """What a sentence adds to the sums from which corpus BLEU is made, in the order of `BLEU_COUNTS`."""
    found = _METRIC.corpus_score([output], [[reference] for reference in references])
    return [found.sys_len, found.ref_len, *found.counts, *found.totals]
