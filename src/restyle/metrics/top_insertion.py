"""Using one telling word for every sentence is a way to a high style accuracy."""

from collections import Counter

from restyle.metrics.declaration import Metric, Scored
from restyle.text.tokens import is_word


def _top_insertion(scored: Scored) -> float:
    inserted: Counter[str] = Counter()
    for output, source in zip(scored.outputs, scored.sources, strict=True):
        new = set(output.lower().split()) - set(source.lower().split())
        inserted.update(filter(is_word, new))
    return 100 * max(inserted.values(), default=0) / len(scored.outputs)


METRIC = Metric(
    "Top insertion",
    "The percent of outputs with the word that is most often in an output and not in its input.",
    of_corpus=_top_insertion,
    better="lower",
    note="Top insertion is the share of outputs with the word that is most often inserted.",
)
