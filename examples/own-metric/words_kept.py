"""A metric in a package of its own. Its column, its interval and its definition follow from this."""

from restyle.plugins import Metric, Scored


def share_kept(scored: Scored) -> list[float]:
    shares = []
    for output, source in zip(scored.outputs, scored.sources, strict=True):
        words = set(source.split())
        shares.append(100 * len(words & set(output.split())) / max(len(words), 1))
    return shares


METRIC = Metric(
    "Words kept", "The percent of an input's different words that its output has.", of_sentences=share_kept
)
