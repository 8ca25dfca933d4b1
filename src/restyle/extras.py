import re
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec


@cache
def _version(package: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", version(package))))


@dataclass(frozen=True)
class Extra:
    """An optional part of the package."""

    name: str
    modules: tuple[str, ...]
    oldest: tuple[int, ...]
    """The version that its first module must have at least."""
    memory_mb: int
    """What a training job needs on top when it uses this."""

    def installed(self) -> bool:
        """By its first module. The others serve single methods, which ask for them when they need them."""
        return bool(find_spec(self.modules[0])) and _version(self.modules[0]) >= self.oldest

    def advice(self) -> str:
        return (
            f"It needs restyle's extra `{self.name}`: run `pip install --upgrade {' '.join(self.modules)}`."
        )


PRETRAINED = Extra("pretrained", ("transformers", "ctranslate2"), oldest=(5, 27), memory_mb=4000)
