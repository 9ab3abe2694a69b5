"""One file per method. The file `adaboost_literal.py` defines the method `adaboost-literal`."""

import functools
import importlib
import pkgutil
from typing import TYPE_CHECKING

from patchsr import plugins
from patchsr.errors import InputError, unknown

if TYPE_CHECKING:
    from patchsr.methods._base import Method


@functools.cache
def built_in_names() -> list[str]:
    """The names of the methods in this folder."""
    modules = pkgutil.iter_modules(__path__)
    return [m.name.replace("_", "-") for m in modules if not m.name.startswith("_")]


def method_names() -> list[str]:
    """The names of all methods, also those of other packages, found without importing any."""
    return plugins.names("methods", built_in_names())


@functools.cache
def method_class(name: str) -> type["Method"]:
    """The parameter dataclass of the method called `name`."""
    from patchsr.methods._base import Method

    if name in built_in_names():
        module = importlib.import_module(f"{__name__}.{name.replace('-', '_')}")
        values = [
            v for v in vars(module).values() if getattr(v, "__module__", "") == module.__name__
        ]
    elif name in method_names():
        values = [plugins.load("methods", name)]
    else:
        raise unknown("method", name, method_names())
    for value in values:
        if isinstance(value, type) and issubclass(value, Method):
            return value
    raise InputError(f"{name}: defines no subclass of Method")


def name_of(cls: type) -> str:
    """The name that `method_class` knows a class by, or else the class's own."""
    package, _, module = cls.__module__.rpartition(".")
    if package == __name__:
        return module.replace("_", "-")
    # Only packages that are loaded already can hold it.
    points = plugins.entry_points("methods").values()
    near = (p.name for p in points if p.module.split(".")[0] == cls.__module__.split(".")[0])
    return next((name for name in near if method_class(name) is cls), cls.__name__)
