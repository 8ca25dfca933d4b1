"""Fingerprints of code. Snakemake reruns a job when its parameters change, and not when a module does.

A fingerprint covers the syntax that can change a result, in a form that no version of Python alters.
"""

import ast
import hashlib
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.metadata import packages_distributions
from importlib.util import find_spec, resolve_name
from pathlib import Path
from typing import NamedTuple

from restyle.errors import RestyleError

PACKAGE = Path(__file__).parents[1]
PLUGINS = "restyle.plugins"

# These cannot change a result: they hold messages, checks, or declarations that reach a job as values.
HARMLESS = (
    "restyle.cli.options",
    "restyle.errors",
    "restyle.installed",
    "restyle.methods",
    "restyle.methods.card",
    "restyle.methods.declaration",
    "restyle.metrics",
    "restyle.metrics.suitability",
    "restyle.storage.contents",
    "restyle.storage.fingerprints",
    "restyle.storage.records",
    "restyle.training.gpus",
    "restyle.training.progress",
    "restyle.version",
)
# What only describes a run. Tables get these as values, so no job depends on their code.
DESCRIPTIVE = {
    *("departures", "network_widths", "dial_setting", "manual_section"),
    *("own_steps", "benchmark_steps", "is_benchmarked", "uses_device"),
}
# Calls that only tell the user something, and the declaration of a method, which reaches a job as values.
MESSENGERS = {"say", "RestyleError", "Registration"}
LOGGERS = {"log", "logger", "logging", "warnings"}
LEVELS = {"debug", "info", "warn", "warning", "error"}
# Parts of the syntax that hold types, or say nothing about behaviour.
UNREAD = {"annotation", "returns", "type_comment", "type_params", "type_ignores", "kind", "ctx"}

# The hash of each module that has been read, for telling the user later which of them have changed.
seen: dict[str, str] = {}


def _names_defined(statement: ast.stmt) -> list[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return [statement.name]
    targets = statement.targets if isinstance(statement, ast.Assign) else []
    return [target.id for target in targets if isinstance(target, ast.Name)]


def _names_used(tree: ast.AST) -> set[str]:
    return {
        node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)
    }


class _Stripper(ast.NodeTransformer):
    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        """Drop a docstring or a message whole, so that adding one counts no more than rewording it."""
        if isinstance(node.value, ast.Constant) or _is_message(node.value):
            return None
        return self.generic_visit(node)

    def visit_Raise(self, node: ast.Raise) -> ast.AST:
        if isinstance(node.exc, ast.Call):
            node.exc = node.exc.func
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        return node.func if _is_message(node) else self.generic_visit(node)

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        node.body = [each for each in node.body if DESCRIPTIVE.isdisjoint(_names_defined(each))]
        return self.generic_visit(node)


def _is_message(node: ast.expr) -> bool:
    if not isinstance(node, ast.Call):
        return False
    if isinstance(node.func, ast.Attribute):
        owner = node.func.value
        return isinstance(owner, ast.Name) and owner.id in LOGGERS and node.func.attr in LEVELS
    return isinstance(node.func, ast.Name) and node.func.id in MESSENGERS


def stripped(tree: ast.Module) -> ast.Module:
    """Remove docstrings, messages and descriptions, and the private helpers that only those use."""
    used = _names_used(tree)
    _Stripper().visit(tree)
    while unused := {name for name in used - _names_used(tree) if name.startswith("_")}:
        used = _names_used(tree)
        tree.body = [each for each in tree.body if unused.isdisjoint(_names_defined(each))]
    return tree


def words(node: object) -> Iterator[str]:
    """Flatten a syntax tree into strings. Empty fields are left out, since a later Python may add some."""
    if isinstance(node, ast.Constant):
        yield ascii(node.value)
    elif isinstance(node, ast.AST):
        yield f"({type(node).__name__}"
        for name, value in sorted(ast.iter_fields(node)):
            if isinstance(node, ast.JoinedStr):
                value = [each for each in value if getattr(each, "value", None) != ""]
            if name not in UNREAD and value not in (None, []):
                yield name
                yield from words(value)
        yield ")"
    elif isinstance(node, list):
        for each in node:
            yield from words(each)
    else:
        yield str(node)


class Code(NamedTuple):
    digest: str
    imports: frozenset[str]


def _hash(parts: Iterable[str]) -> str:
    return hashlib.sha256(" ".join(parts).encode()).hexdigest()[:16]


def _is_ours(module: str) -> bool:
    return module.startswith("restyle.")


def _path(module: str) -> Path:
    if _is_ours(module):
        place = PACKAGE.joinpath(*module.split(".")[1:])
        return place / "__init__.py" if place.is_dir() else place.with_suffix(".py")
    try:
        spec = find_spec(module)
    except ModuleNotFoundError:
        spec = None
    if not (spec and spec.origin):
        raise RestyleError(f"There is no module '{module}'. Install it, or put it in the working directory.")
    return Path(spec.origin)


_distributions = cache(packages_distributions)


def _depends_on(name: str, module: str, path: Path) -> bool:
    """Tell whether `module`, at `path`, depends on the code of what it imports as `name`.

    That is so for our modules, and for a user's own that lie beside `module`. Libraries do not count.
    """
    if _is_ours(name):
        return name not in HARMLESS and _path(name).is_file()
    top, other = module.partition(".")[0], name.partition(".")[0]
    root = path.parents[module.count(".") + (1 if path.stem == "__init__" else 0)]
    place = root.joinpath(*name.split("."))
    if "restyle" in (top, other) or not (
        place.with_suffix(".py").is_file() or (place / "__init__.py").is_file()
    ):
        return False
    # Among installed packages, only those of the same distribution are the user's.
    return (
        other == top
        or not root.name.endswith("-packages")
        or _distributions().get(other) == _distributions().get(top)
    )


@cache
def _public_names() -> dict[str, str]:
    """Map each name in `restyle.plugins` to its module, so that a plug-in depends only on what it uses."""
    nodes = ast.walk(ast.parse(_path(PLUGINS).read_bytes()))
    imports = [node for node in nodes if isinstance(node, ast.ImportFrom)]
    return {alias.asname or alias.name: str(node.module) for node in imports for alias in node.names}


def _code(tree: ast.Module, module: str, path: Path) -> Code:
    tree, imports = stripped(tree), set()
    package = module if path.stem == "__init__" else module.rpartition(".")[0]
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            imports |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            parent = resolve_name("." * node.level + (node.module or ""), package)
            for alias in node.names:
                origin = _public_names().get(alias.name, parent) if parent == PLUGINS else parent
                imports |= {origin, f"{origin}.{alias.name}"}
    return Code(_hash(words(tree)), frozenset(name for name in imports if _depends_on(name, module, path)))


@cache
def read(name: str) -> Code:
    """Hash and list the imports of a module, or of one of its functions if `name` is `module:function`."""
    module, _, function = name.partition(":")
    path = _path(module)
    tree = ast.parse(path.read_bytes() if path.is_file() else b"", path)
    if function:
        tree.body = [each for each in tree.body if getattr(each, "name", None) == function]
    code = _code(tree, module, path)
    seen[name] = code.digest
    return code


@cache
def fingerprint(*names: str) -> str:
    """Hash the code of these modules and of those that they import."""
    found, waiting = set(), set(names)
    while waiting:
        name = waiting.pop()
        found.add(name)
        waiting |= read(name).imports - found
    return _hash(read(name).digest for name in sorted(found))


def fingerprint_of_files(folder: Path) -> str:
    """Hash the files of a folder that holds no Python, such as a page's template and style sheet."""
    return _hash(path.read_text(encoding="utf-8") for path in sorted(folder.glob("[!._]*")))
