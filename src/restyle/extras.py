from dataclasses import dataclass
from importlib.util import find_spec


@dataclass(frozen=True)
class Extra:
    """An optional part of the package."""

    name: str
    modules: tuple[str, ...]
    memory_mb: int
    """What a training job needs on top when it uses this."""

    def installed(self) -> bool:
        """By its first module. The others serve single methods, which ask for them when they need them."""
        return find_spec(self.modules[0]) is not None

    def advice(self) -> str:
        return f"It needs restyle's extra `{self.name}`: run `pip install {' '.join(self.modules)}`."


PRETRAINED = Extra("pretrained", ("transformers", "ctranslate2"), memory_mb=4000)
