"""Compiling small functions for a GPU, where launching their many kernels takes longer than running them."""

import logging
from collections.abc import Callable
from functools import cache
from typing import Any

import torch

log = logging.getLogger(__name__)


class Compiled:
    """A function that is compiled when it is first called. If that fails, it runs as it is from then on."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._compiled: Callable[..., Any] | None = torch.compile(function, dynamic=True)

    def __call__(self, *arguments: Any) -> Any:
        if self._compiled:
            try:
                return self._compiled(*arguments)
            except torch._dynamo.exc.TorchDynamoException as error:
                # The compiler fails before it runs anything, so the arguments are still as they came.
                self._compiled = None
                cause = str(getattr(error, "inner_exception", error)).strip().partition("\n")[0]
                log.warning(
                    "Going on without compiling %s, which is slower: %s", self._function.__name__, cause
                )
        return self._function(*arguments)


@cache
def tuned(function: Callable[..., Any], device: str) -> Callable[..., Any]:
    return Compiled(function) if device == "cuda" else function
