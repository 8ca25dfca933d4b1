"""The G-score that the DAST paper's tables hold. Its text describes another: see g_geometric."""

from restyle.metrics.bleu import harmonic, smoothed_bleu
from restyle.metrics.declaration import Metric, Scored
from restyle.metrics.judged import probabilities


def _g_scores(scored: Scored) -> list[float]:
    styles, references = probabilities(scored, "style", scored.to), scored.references or [scored.sources]
    return [
        100 * harmonic(style, smoothed_bleu(output.split(), [each.split() for each in wanted]))
        for output, style, *wanted in zip(scored.outputs, styles, *references, strict=True)
    ]


METRIC = Metric(
    "G-score",
    "For each sentence, the harmonic mean of the judge's probability of the wanted style and of its BLEU "
    "against the human rewrites, or without those against the input. Then the mean of these.",
    of_sentences=_g_scores,
    needs=("style",),
    libraries=("nltk",),
)
