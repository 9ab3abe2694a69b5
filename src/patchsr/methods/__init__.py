"""One file per method. The file `adaboost_literal.py` defines the method `adaboost-literal`."""

import functools
import importlib
import pkgutil
from typing import TYPE_CHECKING

from patchsr.errors import unknown

if TYPE_CHECKING:
    from patchsr.methods._base import Method


@functools.cache
def method_names() -> list[str]:
    """The names of all methods, found without importing any."""
    modules = pkgutil.iter_modules(__path__)
    return [m.name.replace("_", "-") for m in modules if not m.name.startswith("_")]


@functools.cache
def method_class(name: str) -> type["Method"]:
    """The parameter dataclass of the method called `name`."""
    from patchsr.methods._base import Method

    if name not in method_names():
        raise unknown("method", name, method_names())
    module = importlib.import_module(f"{__name__}.{name.replace('-', '_')}")
    return next(
        value
        for value in vars(module).values()
        if isinstance(value, type)
        and issubclass(value, Method)
        and value.__module__ == module.__name__
    )
