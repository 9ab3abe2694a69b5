"""Cache keys: the hash of what makes an artefact, its code included."""

import ast
import functools
import hashlib
import json
from pathlib import Path
from typing import Any

PACKAGE = Path(__file__).parents[1]


def digest(value: Any) -> str:
    """A short hash of JSON-like data."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


@functools.cache
def code_key(*modules: str) -> str:
    """A hash of the modules and all that they import, blind to comments and docstrings."""
    return digest({module: _parse(module)[0] for module in imported_closure(*modules)})


def imported_closure(*modules: str) -> set[str]:
    """The modules of this package that importing and using `modules` can run."""
    found, waiting = set(), list(modules)
    while waiting:
        module = waiting.pop()
        if module not in found and _file(module):
            found.add(module)
            waiting += [module.rpartition(".")[0], *_parse(module)[1]]
    return found


@functools.cache
def _file(module: str) -> Path | None:
    top, *parts = module.split(".")
    stem = PACKAGE.joinpath(*parts)
    candidates = (stem / "__init__.py", stem.with_suffix(".py")) if top == PACKAGE.name else ()
    return next((path for path in candidates if path.is_file()), None)


@functools.cache
def _parse(module: str) -> tuple[str, list[str]]:
    """The hash of one module's syntax tree, and the names that it imports anywhere."""
    path = _file(module)
    assert path
    tree = _WithoutProse().visit(ast.parse(path.read_bytes(), path))
    package = path.parent.relative_to(PACKAGE.parent).parts
    names = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            parents = package[: len(package) + 1 - node.level] if node.level else ()
            base = ".".join([*parents, *filter(None, [node.module])])
            names += [base, *(f"{base}.{alias.name}" for alias in node.names)]
    return digest(ast.dump(tree)), names


class _WithoutProse(ast.NodeTransformer):
    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        return None if isinstance(node.value, ast.Constant) else node

    def visit_If(self, node: ast.If) -> ast.AST | None:
        only_for_types = isinstance(node.test, ast.Name) and node.test.id == "TYPE_CHECKING"
        return None if only_for_types and not node.orelse else self.generic_visit(node)
