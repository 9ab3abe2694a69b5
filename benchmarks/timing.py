"""What the benchmarks share: the clock, and the record of one comparison."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from typing import NamedTuple, TypeVar

T = TypeVar("T")

# A child's peak memory starts at its parent's, so commands are started by this small process.
_WATCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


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
    with tempfile.TemporaryDirectory() as empty:
        environment = os.environ | {"OMP_NUM_THREADS": str(threads)}
        environment |= {"NUMBA_CACHE_DIR": empty} if cold else {}
        watched = [sys.executable, "-S", "-c", _WATCHER, *command]
        done = subprocess.run(watched, env=environment, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(done.stderr)
    *printed, seconds, kilobytes = done.stdout.split()
    return float(printed[-1] if "-c" in command else seconds), int(kilobytes) // 1024


def row(label: str, *cells: object) -> None:
    """Print one row of a Markdown table."""
    print(
        "|",
        label,
        *(f"| {c:.3g}" if isinstance(c, float) else f"| {c}" for c in cells),
        "|",
        flush=True,
    )
