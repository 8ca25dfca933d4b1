"""Fingerprints of code. Snakemake reruns a job when its parameters change, and not when a module does."""

import ast
import hashlib
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from restyle.errors import RestyleError

PACKAGE = Path(__file__).parent


def _decides_results(module: str) -> bool:
    # Settings reach a job as values, and registering a method changes no other method.
    harmless = (
        "restyle.code",
        "restyle.errors",
        "restyle.methods",
        "restyle.training.gpus",
        "restyle.training.progress",
    )
    return (
        module.startswith("restyle.") and not module.startswith("restyle.config") and module not in harmless
    )


def _path(module: str) -> Path:
    if module.startswith("restyle."):
        return PACKAGE.joinpath(*module.split(".")[1:]).with_suffix(".py")
    try:
        spec = find_spec(module)
    except ModuleNotFoundError:
        spec = None
    if not (spec and spec.origin):
        raise RestyleError(f"There is no module '{module}'. Install it, or put it in the working directory.")
    return Path(spec.origin)


@cache
def _read(module: str) -> tuple[str, frozenset[str]]:
    """A module's syntax without comments, docstrings or layout, and the modules that it imports."""
    if not (path := _path(module)).is_file():
        return "", frozenset()
    tree, imports = ast.parse(path.read_bytes(), path), set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            imports |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            imports |= {str(node.module), *(f"{node.module}.{alias.name}" for alias in node.names)}
        elif isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = [
                n for n in node.body if not (isinstance(n, ast.Expr) and isinstance(n.value, ast.Constant))
            ]
    return ast.unparse(tree), frozenset(filter(_decides_results, imports))


@cache
def fingerprint(*modules: str) -> str:
    """Of these modules and all that they import from restyle."""
    seen, waiting = set(), set(modules)
    while waiting:
        seen.add(module := waiting.pop())
        waiting |= _read(module)[1] - seen
    return hashlib.sha256("".join(_read(module)[0] for module in sorted(seen)).encode()).hexdigest()[:16]
