"""What the benchmarks share: the clock, and the record of one comparison."""

import csv
import os
import platform
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from llvmlite.binding import get_host_cpu_name

from patchsr.compute.simd import REGISTER_BYTES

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
    extrapolated: bool = False
    """Whether the peer did part of the job, and its time was scaled up."""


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


def machine() -> dict[str, str]:
    """The columns that say where a time was measured."""
    vectors = {64: "AVX-512", 32: "AVX2" if platform.machine() == "x86_64" else "other"}
    return {"processor": get_host_cpu_name(), "vectors": vectors[REGISTER_BYTES]}


def row(*cells: object) -> None:
    """Print one row of a CSV file."""
    csv.writer(sys.stdout, lineterminator="\n").writerow(
        f"{cell:.3g}" if isinstance(cell, float) else cell for cell in cells
    )
    sys.stdout.flush()
