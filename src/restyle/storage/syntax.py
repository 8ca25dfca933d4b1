"""The part of a module's syntax that can change a result, in a form that no version of Python alters."""

import ast
from collections.abc import Iterator

# What only describes a run. Tables get these as values, so no job depends on their code.
DESCRIPTIVE = {"departures", "network_widths", "dial_setting", "own_steps", "manual_section"}
# Calls that only tell the user something.
MESSENGERS = {"say", "RestyleError"}
LOGGERS = {"log", "logger", "logging", "warnings"}
LEVELS = {"debug", "info", "warn", "warning", "error"}
# Parts of the syntax that hold types, or say nothing about behaviour.
UNREAD = {"annotation", "returns", "type_comment", "type_params", "type_ignores", "kind", "ctx"}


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
        """A docstring or a message is dropped whole, so that adding one counts no more than rewording it."""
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
    """Without docstrings, messages and descriptions, and without the private helpers that only those use."""
    used = _names_used(tree)
    _Stripper().visit(tree)
    while unused := {name for name in used - _names_used(tree) if name.startswith("_")}:
        used = _names_used(tree)
        tree.body = [each for each in tree.body if unused.isdisjoint(_names_defined(each))]
    return tree


def words(node: object) -> Iterator[str]:
    """Empty parts are left out, since a later Python may add some. Layout and comments never count."""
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
