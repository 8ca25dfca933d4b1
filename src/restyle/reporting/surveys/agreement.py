"""How far raters agree. Each item is the list of its answers, and one with a single answer does not count."""

from collections import Counter
from collections.abc import Iterable, Sequence


def with_the_commonest(items: Iterable[Sequence[str]]) -> float | None:
    """Percent of answers that are their item's commonest: the DAST paper's measure."""
    shared = [item for item in items if len(item) > 1]
    return (
        100 * sum(max(Counter(item).values()) for item in shared) / sum(map(len, shared)) if shared else None
    )


def krippendorff(items: Iterable[Sequence[str]], interval: bool) -> float | None:
    """Alpha: 1 is full agreement and 0 is chance. None if all answers are the same."""

    def disagreement(answers: Sequence[str]) -> float:
        counts = Counter(answers).items()
        pairs = (
            m * n * ((float(a) - float(b)) ** 2 if interval else a != b) for a, m in counts for b, n in counts
        )
        return sum(pairs) / (len(answers) - 1)

    shared = [item for item in items if len(item) > 1]
    expected = disagreement([answer for item in shared for answer in item])
    return 1 - sum(map(disagreement, shared)) / expected if expected else None
