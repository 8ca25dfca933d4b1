"""The installed metrics. Each is a module here, or a plug-in, and only its entry point names it."""

from functools import cache

from restyle import installed
from restyle.metrics.declaration import Metric

GROUP = "restyle.metrics"


def metric_names() -> list[str]:
    return list(installed.declared(GROUP))


@cache
def metric(name: str) -> Metric:
    return installed.load(GROUP, "metric", name, Metric)


def metric_modules() -> list[str]:
    return [point.module for point in installed.declared(GROUP).values()]


def borrowed_judges(names: list[str]) -> dict[str, str]:
    """The shared jobs that these metrics use as judges, each with the method that lends it."""
    needs = (need.rpartition(".") for name in names for need in metric(name).needs)
    return {job: method for method, _, job in needs if method}
