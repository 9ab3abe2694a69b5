"""Progress bars, which stay silent unless the command line or `train` turns them on."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")

_IS_SHOWN = ContextVar("is_shown", default=False)


@contextmanager
def shown() -> Iterator[None]:
    """Let this thread's bars appear within the block."""
    token = _IS_SHOWN.set(True)
    try:
        yield
    finally:
        _IS_SHOWN.reset(token)


def track(items: Iterable[Item], label: str, total: int | None = None) -> Iterable[Item]:
    """Show a bar on a terminal while `items` are consumed."""
    if not (label and _IS_SHOWN.get()):
        return items
    from tqdm import tqdm

    return tqdm(items, label, total, leave=False, disable=None, delay=0.3)
