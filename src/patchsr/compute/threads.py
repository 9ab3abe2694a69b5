"""Thread parallelism whose results do not depend on the number of threads.

Work is cut into pieces by the size of the data alone, and results come back in order.
"""

import functools
import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from patchsr.progress import track

Item = TypeVar("Item")
Result = TypeVar("Result")

_this_thread = threading.local()


def thread_count() -> int:
    """The limit set by `use_threads`, else OMP_NUM_THREADS, else all cores that we may use."""
    wanted = os.environ.get("OMP_NUM_THREADS", "")
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    default = int(wanted) if wanted.isdecimal() else cores or 1
    return max(1, getattr(_this_thread, "limit", default))


@contextmanager
def use_threads(count: int) -> Iterator[None]:
    """Run the block on `count` of our threads, each with a single-threaded BLAS."""
    outer = vars(_this_thread).copy()
    _this_thread.limit = count
    try:
        with threadpool_limits(1, "blas"):
            yield
    finally:
        vars(_this_thread).clear()
        vars(_this_thread).update(outer)


@functools.cache
def _pool(count: int, process: int) -> ThreadPoolExecutor:
    # A forked child inherits no threads, hence `process`. Workers run nested maps themselves.
    return ThreadPoolExecutor(count, initializer=lambda: setattr(_this_thread, "limit", 1))


def parallel_map(
    function: Callable[[Item], Result], items: Iterable[Item], label: str = ""
) -> list[Result]:
    """Return `[function(item) for item in items]`, on all threads; `label` names a progress bar."""
    items = list(items)
    if len(items) < 2 or thread_count() == 1:
        return [function(item) for item in track(items, label)]
    return list(track(_pool(thread_count(), os.getpid()).map(function, items), label, len(items)))


def parallel_starmap(
    function: Callable[..., Result], *columns: Iterable[Any], label: str = ""
) -> list[Result]:
    """`parallel_map` for a function of several arguments, with a column for each."""
    return parallel_map(lambda row: function(*row), zip(*columns, strict=True), label)


def spans(count: int, length: int) -> list[slice]:
    """Cut `range(count)` into slices of at most `length`."""
    return [slice(start, min(start + length, count)) for start in range(0, count, length)]
