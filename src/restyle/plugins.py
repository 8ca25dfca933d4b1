"""What a method or a metric in another package builds on. See docs/how-to/extending.md.

The names that need torch are imported when they are first used, so that a declaration loads quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from restyle.methods.declaration import Registration, SharedJob
from restyle.methods.settings import MethodSettings
from restyle.methods.work import Work
from restyle.metrics.declaration import Metric, Scored
from restyle.networks.settings import OptimiserSettings

if TYPE_CHECKING:
    from restyle.data.batches import Batch
    from restyle.methods.base import Material, Method
    from restyle.methods.text import TextMaterial, TextMethod
    from restyle.training.phase import Phase, Update

__all__ = [
    "Batch",
    "Material",
    "Method",
    "MethodSettings",
    "Metric",
    "OptimiserSettings",
    "Phase",
    "Registration",
    "Scored",
    "SharedJob",
    "TextMaterial",
    "TextMethod",
    "Update",
    "Work",
]

_NEEDING_TORCH = ("data.batches", "methods.base", "methods.text", "training.phase")


def __getattr__(name: str) -> Any:
    if name in __all__:
        for module in (import_module(f"restyle.{each}") for each in _NEEDING_TORCH):
            if hasattr(module, name):
                return getattr(module, name)
    raise AttributeError(f"restyle.plugins has no {name}.")
