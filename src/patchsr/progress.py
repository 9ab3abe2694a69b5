"""Progress bars, which stay silent unless the command line turns them on."""

from collections.abc import Iterable
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")

SHOW_PROGRESS = ContextVar("show_progress", default=False)


def track(items: Iterable[Item], label: str, total: int | None = None) -> Iterable[Item]:
    """Show a bar on a terminal while `items` are consumed."""
    if not (label and SHOW_PROGRESS.get()):
        return items
    from tqdm import tqdm

    return tqdm(items, label, total, leave=False, disable=None, delay=0.3)
