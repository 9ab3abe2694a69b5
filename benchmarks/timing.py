"""What the benchmarks share: the clock, and the record of one comparison."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from typing import NamedTuple, TypeVar

T = TypeVar("T")


class Comparison(NamedTuple):
    """One row of results/speed.csv, with the evidence that both sides did the same job."""

    peer: str
    seconds: float
    peer_seconds: float
    comparable: bool
    evidence: str


def best_time(work: Callable[[], T], budget: float = 2.0) -> tuple[float, T]:
    """The shortest of as many runs as fit in `budget` seconds, and the result."""
    time.sleep(0.3)  # The last library's idle threads spin for a while, and would slow this one.
    times: list[float] = []
    while sum(times) < budget:
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def measure(*command: str, threads: int = 2, cold: bool = False) -> tuple[float, int]:
    """Seconds (as printed by a `python -c` script, else on the clock) and peak megabytes."""
    with tempfile.TemporaryDirectory() as empty, tempfile.TemporaryFile("w+") as log:
        environment = (
            os.environ
            | {"OMP_NUM_THREADS": str(threads)}
            | ({"NUMBA_CACHE_DIR": empty} if cold else {})
        )
        start = time.perf_counter()
        _, status, usage = os.wait4(
            subprocess.Popen(command, env=environment, stdout=log, stderr=log).pid, 0
        )
        seconds = time.perf_counter() - start
        log.seek(0)
        if status:
            sys.exit(log.read())
        return float(log.read()) if "-c" in command else seconds, usage.ru_maxrss // 1024


def row(label: str, *cells: object) -> None:
    """Print one row of a Markdown table."""
    print(
        "|",
        label,
        *(f"| {c:.3g}" if isinstance(c, float) else f"| {c}" for c in cells),
        "|",
        flush=True,
    )
