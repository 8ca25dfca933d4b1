"""Whether a judge's accuracy hides a label that it mostly gets wrong."""

from collections.abc import Mapping

# Points between its accuracies on the two labels.
WIDE_GAP = 20


def lopsided(accuracy_by_label: Mapping[str, float]) -> str:
    """The end of a warning that starts with the judge's name. It is empty if there is nothing to say."""
    ranked = sorted(accuracy_by_label.items(), key=lambda each: each[1])
    if not ranked or ranked[-1][1] - ranked[0][1] < WIDE_GAP:
        return ""
    (weak, low), (strong, high) = ranked[0], ranked[-1]
    return (
        f"is right on {high:.0f}% of {strong} sentences, but on only {low:.0f}% of {weak} ones. "
        f"Its scores are too low for outputs that should be {weak}, and too high for the others. "
        f"More {weak} sentences would help."
    )
