from dataclasses import dataclass
from importlib.util import find_spec


@dataclass(frozen=True)
class Extra:
    """An optional part of the package."""

    name: str
    module: str
    memory_mb: int
    """What a training job needs on top when it uses this."""

    def installed(self) -> bool:
        return find_spec(self.module) is not None

    def advice(self) -> str:
        return f"It needs restyle's extra `{self.name}`: run `pip install {self.module}`."


PRETRAINED = Extra("pretrained", "transformers", memory_mb=4000)
