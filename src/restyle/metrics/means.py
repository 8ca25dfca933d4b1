"""A metric's score from the means of the columns of `sentences.csv`."""

from collections.abc import Iterable, Mapping

from restyle.metrics import metric
from restyle.metrics.declaration import Array


def columns_of(name: str, among: Iterable[str]) -> list[str]:
    """The columns that the metric is computed from. It is empty if they are not all among these."""
    declared, among = metric(name), list(among)
    if declared.made_of:
        parts = [columns_of(part, among) for part in declared.made_of]
        return [column for part in parts for column in part] if all(parts) else []
    if declared.from_means:
        return [column for column in among if column.startswith(f"{name}_")]
    return [name] if name in among else []


def from_means(name: str, means: Mapping[str, Array]) -> Array:
    """Each column's array holds its mean in each of some samples, and the result holds their scores."""
    declared = metric(name)
    if not declared.from_means:
        return means[name]
    if declared.made_of:
        return declared.from_means({part: from_means(part, means) for part in declared.made_of})
    own = {column.removeprefix(f"{name}_"): means[column] for column in columns_of(name, means)}
    return declared.from_means(own)
