"""Fingerprints of code. Snakemake reruns a job when its parameters change, and not when a module does."""

import ast
import hashlib
from collections.abc import Iterable
from functools import cache
from importlib.util import find_spec, resolve_name
from pathlib import Path
from typing import NamedTuple

from restyle.errors import RestyleError
from restyle.storage.syntax import stripped, words

PACKAGE = Path(__file__).parents[1]

# These cannot change a result: they hold messages, checks, or declarations that reach a job as values.
# The same goes for every `__init__.py` of ours.
HARMLESS = (
    "restyle.cli",
    "restyle.storage.fingerprints",
    "restyle.data.plausibility",
    "restyle.errors",
    "restyle.installed",
    "restyle.methods.card",
    "restyle.methods.declaration",
    "restyle.extras",
    "restyle.methods.shared.jobs",
    "restyle.metrics.judges.suitability",
    "restyle.storage.contents",
    "restyle.storage.records",
    "restyle.text.language",
    "restyle.training.allocator",
    "restyle.training.gpus",
    "restyle.training.progress",
    "restyle.training.timing",
    "restyle.version",
)

# The hash of each module that has been read, for telling the user later which of them have changed.
seen: dict[str, str] = {}


class Code(NamedTuple):
    digest: str
    imports: frozenset[str]


def _hash(parts: Iterable[str]) -> str:
    return hashlib.sha256(" ".join(parts).encode()).hexdigest()[:16]


def _is_ours(module: str) -> bool:
    return module.startswith("restyle.")


def _path(module: str) -> Path:
    if _is_ours(module):
        return PACKAGE.joinpath(*module.split(".")[1:]).with_suffix(".py")
    try:
        spec = find_spec(module)
    except ModuleNotFoundError:
        spec = None
    if not (spec and spec.origin):
        raise RestyleError(f"There is no module '{module}'. Install it, or put it in the working directory.")
    return Path(spec.origin)


def _counts(name: str, module: str, path: Path) -> bool:
    """Whether `module`, at `path`, depends on the code of what it imports as `name`.

    That is so for our modules, and for the others of a user's own package. Libraries do not count.
    """
    if _is_ours(name):
        harmless = any(name == each or name.startswith(f"{each}.") for each in HARMLESS)
        return not harmless and _path(name).is_file()
    top = module.partition(".")[0]
    if name != top and not name.startswith(f"{top}."):
        return False
    depth = module.count(".") + (1 if path.stem == "__init__" else 0)
    place = path.parents[depth].joinpath(*name.split("."))
    return top != "restyle" and (place.with_suffix(".py").is_file() or (place / "__init__.py").is_file())


def _code(tree: ast.Module, module: str, path: Path) -> Code:
    tree, imports = stripped(tree), set()
    package = module if path.stem == "__init__" else module.rpartition(".")[0]
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            imports |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            parent = resolve_name("." * node.level + (node.module or ""), package)
            imports |= {parent, *(f"{parent}.{alias.name}" for alias in node.names)}
    return Code(_hash(words(tree)), frozenset(name for name in imports if _counts(name, module, path)))


@cache
def read(name: str) -> Code:
    """The code of a module, or of one of its functions if `name` is `module:function`."""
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
    """A hash of the code in these modules and in those that they import."""
    found, waiting = set(), set(names)
    while waiting:
        name = waiting.pop()
        found.add(name)
        waiting |= read(name).imports - found
    return _hash(read(name).digest for name in sorted(found))


def fingerprint_of_files(folder: Path) -> str:
    """A hash of the files in a folder that hold no Python, such as a page's template and style sheet."""
    return _hash(path.read_text(encoding="utf-8") for path in sorted(folder.glob("[!._]*")))
