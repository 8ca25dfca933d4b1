"""chrF against human rewrites, as sacrebleu computes it.

sacrebleu has no public way to a sentence's counts, so this calls the methods that its own bootstrap does.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from restyle.metrics.bleu import of_each_output
from restyle.metrics.declaration import Array, Metric, Scored

# For each of six orders: the output's n-grams, the reference's, and their matches.
NAMES = [f"{count}{order}" for order in range(1, 7) for count in ("ngrams", "wanted", "matches")]


def _counts(scored: Scored) -> dict[str, Sequence[float]]:
    from sacrebleu import CHRF

    def count() -> Sequence[Sequence[float]]:
        chrf, none = CHRF(), [0] * len(NAMES)
        return [
            chrf._extract_corpus_statistics([output], [[each] for each in wanted])[0] if wanted else none
            for output, wanted in zip(scored.outputs, of_each_output(scored.references), strict=True)
        ]

    return dict(zip(NAMES, zip(*scored.remember("chrf", count), strict=True), strict=True))


def _from_means(means: Mapping[str, Array]) -> Array:
    from sacrebleu import CHRF

    chrf = CHRF()
    return np.array(
        [chrf._compute_f_score(row) for row in np.column_stack([means[name] for name in NAMES]).tolist()]
    )


METRIC = Metric(
    "chrF",
    "The F-score of character n-grams against the human rewrites. Tokenisation does not move it.",
    of_sentences=_counts,
    from_means=_from_means,
    needs=("references",),
    libraries=("sacrebleu",),
)
