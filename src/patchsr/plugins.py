"""What other installed packages add through their entry points."""

import functools
from typing import Any

from patchsr.errors import InputError, first_line


@functools.cache
def entry_points(kind: str) -> dict[str, Any]:
    """Those of the group `patchsr.methods` or `patchsr.metrics`, by name. None is imported."""
    import importlib.metadata  # What is built in does not pay for this search.

    found: dict[str, Any] = {}
    for point in importlib.metadata.entry_points(group=f"patchsr.{kind}"):
        if found.setdefault(point.name, point).value != point.value:
            raise InputError(f"{point.name}: is both {found[point.name].value} and {point.value}")
    return found


def load(kind: str, name: str) -> Any:
    """Import one of them."""
    point = entry_points(kind)[name]
    try:
        return point.load()
    except Exception as error:  # It is someone else's code.
        raise InputError(
            f"{name}: cannot load {point.value} ({type(error).__name__}: {first_line(error)})"
        ) from None


def names(kind: str, built_in: list[str]) -> list[str]:
    """Ours, and then theirs."""
    for name in entry_points(kind).keys() & built_in:
        raise InputError(
            f"{entry_points(kind)[name].value}: the name {name!r} is taken; choose another"
        )
    return [*built_in, *sorted(entry_points(kind))]
