"""Cache keys: the hash of what makes an artefact, with its code and that code's libraries."""

import ast
import functools
import hashlib
import importlib.metadata
import importlib.util
import json
import platform
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

_DISTRIBUTIONS = {
    "PIL": ["pillow"],
    "numba": ["numba", "llvmlite", "numpy"],
    "skimage": ["scikit-image", "scipy"],
    "yaml": ["pyyaml"],
}
"""Those that compute for an import, where they are not simply the one of that name."""
_PLUMBING = {
    *("patchsr.errors", "patchsr.plugins", "patchsr.progress", "patchsr.datasets.fetching"),
    *("patchsr.store.running", "patchsr.experiment.request"),
    *("platformdirs", "pydantic", "threadpoolctl", "tqdm"),
}
"""These cannot change a result, so changing them invalidates nothing."""


def digest(value: Any) -> str:
    """A short hash of JSON-like data."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


@functools.cache
def code_key(*roots: str | Path) -> str:
    """A hash of modules and scripts and all that they import, blind to comments and docstrings."""
    files, _ = imported(*roots)
    return digest([sorted(_parse(path)[0] for path in files), versions(*roots)])


def versions(*roots: str | Path) -> dict[str, str]:
    """The version of Python and of each installed library that modules and scripts import."""
    found = (pair for library in sorted(imported(*roots)[1]) for pair in _versions(library))
    return {"python": platform.python_version(), **dict(found)}


@functools.cache
def imported(*roots: str | Path) -> tuple[set[Path], set[str]]:
    """The source files that running `roots` can reach, ours or a user's, and the libraries."""
    files, libraries, waiting = set(), set(), list(roots)
    ours = {"patchsr", *(root.partition(".")[0] for root in roots if isinstance(root, str))}
    while waiting:
        name = waiting.pop()
        if isinstance(name, Path):
            if name not in files:
                files.add(name)
                waiting += _parse(name)[1]
        elif not any(f"{name}.".startswith(f"{idle}.") for idle in _PLUMBING):
            top = name.partition(".")[0]
            if (found := _source(name, top, top in ours)) is None:
                libraries.add(top)
            waiting += found or ()
    return files, libraries


@functools.cache
def _source(name: str, top: str, is_ours: bool) -> list[Path] | None:
    """The files that importing `name` runs; None for an installed library."""
    spec = None if top in sys.stdlib_module_names else importlib.util.find_spec(top)
    if spec is None:
        return []
    places = [Path(place) for place in spec.submodule_search_locations or [spec.origin or ""]]
    if not is_ours and {"site-packages", "dist-packages"} & set(places[0].parts):
        return None
    parts, found = name.split(".")[1:], []
    for stem in (place.joinpath(*parts[:n]) for place in places for n in range(len(parts) + 1)):
        found += [stem, stem / "__init__.py", stem.with_suffix(".py")]
        found += stem.parent.glob(f"{stem.name}.*so")
    return [path for path in found if path.is_file()]


@functools.cache
def _versions(library: str) -> list[tuple[str, str]]:
    metadata = importlib.metadata
    try:
        found = [metadata.distribution(name) for name in _DISTRIBUTIONS.get(library, [library])]
    except metadata.PackageNotFoundError:  # Searching all of them is slow.
        found = list(map(metadata.distribution, metadata.packages_distributions().get(library, ())))
    # What was installed from a folder or from git can change under one version number.
    builds = (d.read_text("direct_url.json") and digest(d.read_text("RECORD")) for d in found)
    return [
        (d.name, d.version + (f"+{build}" if build else ""))
        for d, build in zip(found, builds, strict=True)
    ]


@functools.cache
def _parse(path: Path) -> tuple[str, list[str]]:
    """The hash of one file's syntax tree, and the names that it imports anywhere."""
    if path.suffix != ".py":
        return hashlib.sha256(path.read_bytes()).hexdigest(), []
    tree, names = ast.parse(path.read_bytes(), path), []
    package = [folder.name for folder in path.parents if (folder / "__init__.py").exists()][::-1]
    for node in _statements(tree):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            parents = package[: len(package) + 1 - node.level] if node.level else []
            base = ".".join([*parents, *filter(None, [node.module])])
            names += [f"{base}.{alias.name}" for alias in node.names]
    return digest([package, path.name, ast.dump(tree)]), names


def _statements(block: ast.AST) -> Iterator[ast.AST]:
    """Visit every statement, and remove those that are prose or only for type checkers."""
    for field in "body", "orelse", "handlers", "finalbody", "cases":
        nodes = getattr(block, field, [])
        nodes[:] = [node for node in nodes if not _is_idle(node)]
        for node in nodes:
            yield node
            yield from _statements(node)


def _is_idle(node: ast.AST) -> bool:
    if isinstance(node, ast.If):
        return getattr(node.test, "id", "") == "TYPE_CHECKING" and not node.orelse
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
