"""Fingerprints of code. Snakemake reruns a job when its parameters change, and not when a module does."""

import ast
import hashlib
from functools import cache
from importlib.util import find_spec, resolve_name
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


def _beside(name: str, module: str, path: Path) -> bool:
    """Whether `name` is another module of the user's package that holds `module` at `path`."""
    top = module.partition(".")[0]
    if top == "restyle" or not name.startswith(f"{top}."):
        return False
    place = path.parents[module.count(".") + (path.stem == "__init__")].joinpath(*name.split("."))
    return place.with_suffix(".py").is_file() or (place / "__init__.py").is_file()


@cache
def _read(module: str) -> tuple[str, frozenset[str]]:
    """A module's syntax without comments, docstrings or layout, and the modules that it imports."""
    if not (path := _path(module)).is_file():
        return "", frozenset()
    tree, imports = ast.parse(path.read_bytes(), path), set()
    package = module if path.stem == "__init__" else module.rpartition(".")[0]
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            imports |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            parent = resolve_name("." * node.level + (node.module or ""), package)
            imports |= {parent, *(f"{parent}.{alias.name}" for alias in node.names)}
        elif isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = [
                n for n in node.body if not (isinstance(n, ast.Expr) and isinstance(n.value, ast.Constant))
            ]
    own = (name for name in imports if _beside(name, module, path))
    return ast.unparse(tree), frozenset([*filter(_decides_results, imports), *own])


@cache
def fingerprint(*modules: str) -> str:
    """Of these modules and all that they import from restyle, or from their own package."""
    seen, waiting = set(), set(modules)
    while waiting:
        seen.add(module := waiting.pop())
        waiting |= _read(module)[1] - seen
    return hashlib.sha256("".join(_read(module)[0] for module in sorted(seen)).encode()).hexdigest()[:16]
