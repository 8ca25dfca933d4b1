"""What a method in another package builds on. See docs/extending.md."""

from restyle.config.settings import MethodSettings, OptimiserSettings
from restyle.data.batches import Batch
from restyle.methods import Registration
from restyle.methods.base import Material, Method
from restyle.training.phase import Phase, Update

__all__ = [
    "Batch",
    "Material",
    "Method",
    "MethodSettings",
    "OptimiserSettings",
    "Phase",
    "Registration",
    "Update",
]
