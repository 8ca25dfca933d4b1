"""Fingerprints of code. Snakemake reruns a job when its parameters change, and not when a module does."""

import ast
import hashlib
from functools import cache
from pathlib import Path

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


@cache
def _read(module: str) -> tuple[str, frozenset[str]]:
    """A module's syntax without comments, docstrings or layout, and the modules that it imports."""
    path = PACKAGE.joinpath(*module.split(".")[1:]).with_suffix(".py")
    if not path.is_file():
        return "", frozenset()
    tree, imports = ast.parse(path.read_bytes()), set()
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
